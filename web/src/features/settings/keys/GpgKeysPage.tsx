import { Badge } from '@mantine/core';
import { Signature } from 'lucide-react';
import { useState } from 'react';
import { api, useGet } from '@/api';
import { FileField, Form, FormDialog, useDraft } from '@/forms';
import { ConfirmDelete, Empty, Loaded, Panel } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { Action, AddButton, SettingsPage } from '../parts';

export function GpgKeysPage() {
  const keys = useGet('/api/v1/gpgkeys');
  const [adding, setAdding] = useState(false);
  const [doomed, setDoomed] = useState<string>();
  return (
    <SettingsPage>
      <Panel
        flush
        title="GPG keys"
        actions={
          <AddButton resource="gpgkeys" onClick={() => setAdding(true)}>
            Add key
          </AddButton>
        }
      >
        <Loaded query={keys}>
          {({ items }) => (
            <List
              items={items}
              words={({ keyID, owner, fingerprint }) => [keyID, owner, fingerprint]}
              empty={
                <Empty title="No GPG keys" icon={<Signature size={20} />}>
                  A project can demand that commits are signed by keys from this list.
                </Empty>
              }
            >
              {({ keyID = '', owner, fingerprint, subType }) => (
                <Entry
                  name={keyID}
                  {...(subType === 'invalid' ? { fault: owner } : { detail: joined(owner, fingerprint) })}
                  facts={<Badge>{subType}</Badge>}
                  menu={
                    <Action needs={['gpgkeys', 'delete', '']} onClick={() => setDoomed(keyID)}>
                      Remove
                    </Action>
                  }
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      {adding && <KeyDialog onClose={() => setAdding(false)} />}
      {doomed && <Removal keyID={doomed} onClose={() => setDoomed(undefined)} />}
    </SettingsPage>
  );
}

function KeyDialog({ onClose }: { onClose: () => void }) {
  const [body, draft] = useDraft<{ keyData?: string }>({});
  async function save() {
    const { data } = await api.POST('/api/v1/gpgkeys', { body });
    if (!data?.created?.items?.length)
      throw new Error(`${data?.skipped?.join(', ')} is there already. To renew a key, remove it first.`);
  }
  return (
    <FormDialog title="Add GPG key" onClose={onClose}>
      <Form verb="Add" save={save} success="Added" onSaved={onClose} onCancel={onClose}>
        <FileField
          of={draft.at('keyData')}
          label="Public keys"
          required
          data-autofocus
          rows={10}
          placeholder="-----BEGIN PGP PUBLIC KEY BLOCK-----"
          description="As gpg --export --armor ID prints them."
        />
      </Form>
    </FormDialog>
  );
}

function Removal({ keyID, onClose }: { keyID: string; onClose: () => void }) {
  const projects = useGet('/api/v1/projects', {
    query: { fields: 'items.metadata.name,items.spec.signatureKeys,items.spec.sourceIntegrity' },
  }).data?.items;
  const users = projects
    ?.filter(({ spec }) =>
      JSON.stringify(spec ?? {})
        .toUpperCase()
        .includes(keyID.toUpperCase()),
    )
    .map(({ metadata }) => metadata?.name);
  return (
    <ConfirmDelete
      opened
      verb="Remove"
      kind="key"
      name={keyID}
      onClose={onClose}
      onConfirm={() => api.DELETE('/api/v1/gpgkeys', { params: { query: { keyID } } })}
    >
      Kedge no longer accepts this key's signatures.{!!users?.length && ` These projects name it: ${users.join(', ')}.`}
    </ConfirmDelete>
  );
}
