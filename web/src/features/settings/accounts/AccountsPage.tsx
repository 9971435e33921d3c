import { Badge, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useParams } from 'react-router';
import { api, type Schema, useGet } from '@/api';
import { useCan } from '@/session';
import { ConfirmDelete, Empty, GuardedButton, Loaded, Page, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { Action, crumbsTo, SettingsPage } from '../parts';
import { AccountDialog } from './AccountDialog';
import { AccountPanels, useOwnAccount } from './AccountPanels';
import { PermissionCheck } from './PermissionCheck';

export function AccountsPage() {
  const accounts = useGet('/api/v1/account');
  const can = useCan('accounts', 'update', '*');
  const own = useOwnAccount();
  const [editing, setEditing] = useState<{ account?: Schema<'accountAccount'> }>();
  const [doomed, setDoomed] = useState<string>();
  return (
    <SettingsPage>
      <Panel
        flush
        title="Local accounts"
        actions={
          <GuardedButton size="xs" fz="sm" leftSection={<Plus size={16} />} can={can} onClick={() => setEditing({})}>
            Add account
          </GuardedButton>
        }
      >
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
                  menu={
                    <>
                      <Action
                        needs={['accounts', 'update', '*']}
                        onClick={() => setEditing({ account: { name, enabled, capabilities } })}
                      >
                        Edit
                      </Action>
                      <Action
                        needs={['accounts', 'update', '*']}
                        blocked={name === 'admin' ? 'admin always exists.' : name === own && 'You are signed in as it.'}
                        onClick={() => setDoomed(name)}
                      >
                        Delete
                      </Action>
                    </>
                  }
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      <Text c="dimmed">
        Accounts are kept in the ConfigMap argocd-cm. One that Git or Helm declares there returns to what they say at
        their next sync.
      </Text>
      {editing && <AccountDialog account={editing.account} onClose={() => setEditing(undefined)} />}
      {doomed && (
        <ConfirmDelete
          opened
          kind="account"
          name={doomed}
          onClose={() => setDoomed(undefined)}
          onConfirm={() => api.DELETE('/api/kedge/v1/accounts/{name}', { params: { path: { name: doomed } } })}
        >
          Its password, its tokens and its sessions go with it. The policy's lines that name it stay.
        </ConfirmDelete>
      )}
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
