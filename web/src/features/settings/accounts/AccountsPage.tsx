import { Badge, Code, Text } from '@mantine/core';
import { useParams } from 'react-router';
import { useGet } from '@/api';
import { Empty, Loaded, Page, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { crumbsTo, SettingsPage } from '../parts';
import { AccountPanels } from './AccountPanels';
import { PermissionCheck } from './PermissionCheck';

export function AccountsPage() {
  const accounts = useGet('/api/v1/account');
  return (
    <SettingsPage>
      <Panel flush title="Local accounts">
        <Loaded query={accounts}>
          {({ items }) => (
            <List items={items} words={({ name }) => [name]} empty={<Empty title="No accounts that you may see" />}>
              {({ name = '', enabled, capabilities, tokens }) => (
                <Entry
                  name={name}
                  to={`/settings/accounts/${encodeURIComponent(name)}`}
                  detail={joined(
                    capabilities?.includes('login') && 'Signs in with a password',
                    capabilities?.includes('apiKey') && plural(tokens?.length ?? 0, 'token'),
                  )}
                  facts={!enabled && <Badge>Disabled</Badge>}
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      <Text c="dimmed">
        Accounts are declared in the ConfigMap argocd-cm. <Code>accounts.NAME: login, apiKey</Code> adds one, and{' '}
        <Code>accounts.NAME.enabled: "false"</Code> disables it.
      </Text>
    </SettingsPage>
  );
}

export function AccountPage() {
  const { name = '' } = useParams();
  const account = useGet('/api/v1/account/{name}', { path: { name } });
  return (
    <Page
      title={name}
      crumbs={crumbsTo('accounts')}
      badges={account.data && !account.data.enabled && <Badge>Disabled</Badge>}
    >
      <Loaded query={account}>
        {(found) => (
          <>
            <AccountPanels account={found} />
            <PermissionCheck subject={name} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
