import { useGet } from '@/api';
import { useUser } from '@/session';
import { Facts, Loaded, Page, Panel } from '@/ui';
import { Chips } from '../parts';
import { AccountPanels, useOwnAccount } from './AccountPanels';
import { PermissionCheck } from './PermissionCheck';

export function UserPage() {
  const { loggedIn, username, iss, groups } = useUser();
  const name = useOwnAccount();
  const account = useGet('/api/v1/account/{name}', { path: { name: name ?? '' } }, { enabled: !!name });
  return (
    <Page title="Your account">
      <Panel>
        <Facts
          items={[
            ['User', loggedIn ? username : 'Anonymous: you are not signed in'],
            ['Signed in by', name ? 'A local account' : iss],
            ['Groups', loggedIn && !name && <Chips values={groups} none="None" />],
          ]}
        />
      </Panel>
      {name && <Loaded query={account}>{(found) => <AccountPanels account={found} />}</Loaded>}
      <PermissionCheck />
    </Page>
  );
}
