import { Text } from '@mantine/core';
import { useState } from 'react';
import { api, type Schema } from '@/api';
import { Form, FormDialog, TextField, useDraft } from '@/forms';
import { useCan, useSettings, useUser } from '@/session';
import { GuardedButton, Panel } from '@/ui';
import { NewTokenDialog, TokenList } from '../Tokens';

/** The local account that is signed in, if the user is not an identity provider's. */
export function useOwnAccount() {
  const { iss, username } = useUser();
  return iss === 'argocd' ? username : undefined;
}

export function AccountPanels({ account: { name = '', capabilities, tokens } }: { account: Schema<'accountAccount'> }) {
  const own = useOwnAccount() === name;
  const mayUpdate = useCan('accounts', 'update', name);
  const can = own ? { allowed: true } : mayUpdate;
  const [dialog, setDialog] = useState<'password' | 'token'>();
  const close = () => setDialog(undefined);
  const lacks = (capability: string) =>
    !capabilities?.includes(capability) && `accounts.${name} in argocd-cm does not list ${capability}.`;
  const button = { size: 'xs', fz: 'sm', variant: 'default', can };
  return (
    <>
      <Panel
        title="Password"
        actions={
          <GuardedButton {...button} blocked={lacks('login')} onClick={() => setDialog('password')}>
            Change password
          </GuardedButton>
        }
      >
        <Text c="dimmed">A new password ends the account's other sessions, and its tokens.</Text>
      </Panel>
      <Panel
        flush
        title="Tokens"
        actions={
          <GuardedButton {...button} blocked={lacks('apiKey')} onClick={() => setDialog('token')}>
            New token
          </GuardedButton>
        }
      >
        <TokenList
          owner={name}
          can={can}
          tokens={tokens}
          revoke={({ id = '' }) => api.DELETE('/api/v1/account/{name}/token/{id}', { params: { path: { name, id } } })}
        />
      </Panel>
      {dialog === 'password' && <PasswordDialog name={name} onClose={close} />}
      {dialog === 'token' && (
        <NewTokenDialog
          owner={name}
          onClose={close}
          create={(body) => api.POST('/api/v1/account/{name}/token', { params: { path: { name } }, body })}
        />
      )}
    </>
  );
}

function PasswordDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const own = useOwnAccount();
  const { passwordPattern } = useSettings();
  const [{ currentPassword, newPassword, again }, draft] = useDraft<{
    currentPassword?: string;
    newPassword?: string;
    again?: string;
  }>({});
  async function save() {
    if (newPassword !== again) throw new Error('The two new passwords differ.');
    await api.PUT('/api/v1/account/password', { body: { name, currentPassword, newPassword } });
    // The change has ended this session too.
    if (own === name) await api.POST('/api/v1/session', { body: { username: name, password: newPassword } });
  }
  const field = { type: 'password', required: true, autoComplete: 'new-password' };
  return (
    <FormDialog title={`Change the password of ${name}`} onClose={onClose}>
      <Form verb="Change" save={save} success="Changed the password" onSaved={onClose} onCancel={onClose}>
        {own && (
          <TextField
            of={draft.at('currentPassword')}
            {...field}
            label="Your current password"
            data-autofocus
            autoComplete="current-password"
          />
        )}
        <TextField
          of={draft.at('newPassword')}
          {...field}
          label="New password"
          description={
            passwordPattern === '^.{8,32}$'
              ? '8 to 32 characters.'
              : passwordPattern && `It must match ${passwordPattern}`
          }
        />
        <TextField of={draft.at('again')} {...field} label="Repeat it" />
      </Form>
    </FormDialog>
  );
}
