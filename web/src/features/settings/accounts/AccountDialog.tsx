import { api, type Schema } from '@/api';
import { CheckField, Form, FormDialog, TextField, useDraft } from '@/forms';

/** Adds an account or, given one, edits it. */
export function AccountDialog({ account, onClose }: { account?: Schema<'accountAccount'>; onClose: () => void }) {
  const [{ name = '', login, apiKey, enabled }, draft] = useDraft<{
    name?: string;
    login?: boolean;
    apiKey?: boolean;
    enabled?: boolean;
  }>({
    name: account?.name,
    login: !account || account.capabilities?.includes('login'),
    apiKey: account?.capabilities?.includes('apiKey'),
    enabled: !account || account.enabled,
  });
  async function save() {
    if (!login && !apiKey) throw new Error('An account needs a password, tokens or both.');
    const body = { capabilities: [...(login ? ['login'] : []), ...(apiKey ? ['apiKey'] : [])], disabled: !enabled };
    await (account
      ? api.PUT('/api/kedge/v1/accounts/{name}', { params: { path: { name } }, body })
      : api.POST('/api/kedge/v1/accounts', { body: { ...body, name: name.trim() } }));
  }
  return (
    <FormDialog title={account ? `Edit account ${name}` : 'Add account'} onClose={onClose}>
      <Form
        verb={account ? 'Save' : 'Add'}
        save={save}
        success={account ? 'Saved' : 'Added'}
        onSaved={onClose}
        onCancel={onClose}
      >
        {!account && (
          <TextField
            of={draft.at('name')}
            label="Name"
            required
            data-autofocus
            description="The policy gives it its permissions, by this name."
          />
        )}
        <CheckField of={draft.at('login')} label="Signs in with a password" />
        <CheckField of={draft.at('apiKey')} label="Has tokens" />
        <CheckField of={draft.at('enabled')} label="Enabled" />
      </Form>
    </FormDialog>
  );
}
