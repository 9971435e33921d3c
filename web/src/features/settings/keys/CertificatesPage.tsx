import { Badge } from '@mantine/core';
import { Fingerprint, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, type Schema, useGet } from '@/api';
import { type Attempt, FileField, Form, FormDialog, TextField, useDraft } from '@/forms';
import { toBase64 } from '@/forms/base64';
import { ConfirmDelete, Empty, Loaded, Panel } from '@/ui';
import { Entry, List } from '@/ui/List';
import { Action, AddButton, SettingsPage } from '../parts';
import { exactHostPattern, parseKnownHosts } from './knownHosts';

type Certificate = Schema<'v1alpha1RepositoryCertificate'>;

export function CertificatesPage() {
  const certificates = useGet('/api/v1/certificates');
  const [editing, setEditing] = useState<Certificate>();
  const [doomed, setDoomed] = useState<Certificate>();
  const list = (certType: string, empty: ReactNode) => (
    <Loaded query={certificates}>
      {({ items }) => (
        <List
          items={items?.filter((each) => each.certType === certType)}
          words={(each) => [each.serverName, each.certSubType, each.certInfo]}
          empty={empty}
        >
          {(each) => (
            <Entry
              name={each.serverName ?? ''}
              {...(each.certSubType === 'invalid' ? { fault: each.certInfo } : { detail: each.certInfo })}
              facts={<Badge>{each.certSubType}</Badge>}
              menu={
                <>
                  <Action needs={['certificates', 'create', '']} onClick={() => setEditing(each)}>
                    Replace
                  </Action>
                  <Action needs={['certificates', 'delete', '']} onClick={() => setDoomed(each)}>
                    Remove
                  </Action>
                </>
              }
            />
          )}
        </List>
      )}
    </Loaded>
  );
  return (
    <SettingsPage>
      <Panel
        flush
        title="TLS certificates"
        actions={
          <AddButton resource="certificates" onClick={() => setEditing({ certType: 'https' })}>
            Add certificate
          </AddButton>
        }
      >
        {list(
          'https',
          <Empty title="No certificates" icon={<ShieldCheck size={20} />}>
            Add one for a Git host or a registry whose authority the system does not trust.
          </Empty>,
        )}
      </Panel>
      <Panel
        flush
        title="SSH known hosts"
        actions={
          <AddButton quiet resource="certificates" onClick={() => setEditing({ certType: 'ssh' })}>
            Add host keys
          </AddButton>
        }
      >
        {list(
          'ssh',
          <Empty title="No known hosts" icon={<Fingerprint size={20} />}>
            Kedge refuses to read over SSH from a host whose key is not here.
          </Empty>,
        )}
      </Panel>
      {editing && <CertificateDialog old={editing} onClose={() => setEditing(undefined)} />}
      {doomed && <Removal certificate={doomed} onClose={() => setDoomed(undefined)} />}
    </SettingsPage>
  );
}

function CertificateDialog({ old: { certType, serverName }, onClose }: { old: Certificate; onClose: () => void }) {
  const [{ host = '', text = '' }, draft] = useDraft<{ host?: string; text?: string }>({ host: serverName });
  const ssh = certType === 'ssh';
  async function save({ forced }: Attempt) {
    const items = ssh
      ? parseKnownHosts(text).map(({ host, type, key }) => ({
          certType,
          serverName: host,
          certSubType: type,
          certData: toBase64(key),
        }))
      : [{ certType, serverName: host.trim(), certData: toBase64(text) }];
    // Only the entry that the user chose is replaced without a question.
    const upsert = forced || items.every((item) => item.serverName === serverName);
    await api.POST('/api/v1/certificates', { params: { query: { upsert } }, body: { items } }).catch((error: Error) => {
      throw new Error(error.message.replace(': use upsert to replace it', '.'));
    });
  }
  return (
    <FormDialog title={`${serverName ? 'Replace' : 'Add'} ${ssh ? 'host keys' : 'certificate'}`} onClose={onClose}>
      <Form
        verb={serverName ? 'Replace' : 'Add'}
        save={save}
        force={(error) => error.message.includes('already exists') && 'Replace it'}
        success="Saved"
        onSaved={onClose}
        onCancel={onClose}
      >
        {!ssh && (
          <TextField
            of={draft.at('host')}
            label="Host"
            required
            data-autofocus
            disabled={!!serverName}
            placeholder="git.example.com"
            description="With no scheme and no port."
          />
        )}
        <FileField
          of={draft.at('text')}
          label={ssh ? 'Lines of known_hosts' : 'Certificates'}
          required
          rows={8}
          placeholder={ssh ? `${serverName ?? 'git.example.com'} ssh-ed25519 AAAA…` : '-----BEGIN CERTIFICATE-----'}
          description={
            ssh
              ? 'As ssh-keyscan HOST prints them. Compare their fingerprints with those that the host publishes.'
              : "The host's own or its authority's, as PEM."
          }
        />
      </Form>
    </FormDialog>
  );
}

function Removal({
  certificate: { serverName = '', certType, certSubType },
  onClose,
}: {
  certificate: Certificate;
  onClose: () => void;
}) {
  const ssh = certType === 'ssh';
  const query = { hostNamePattern: exactHostPattern(serverName), certType, certSubType };
  return (
    <ConfirmDelete
      opened
      verb="Remove"
      kind={ssh ? 'the key of' : 'the certificates of'}
      name={serverName}
      onClose={onClose}
      onConfirm={() => api.DELETE('/api/v1/certificates', { params: { query } })}
    >
      {ssh ? `Its ${certSubType} key goes, and its other keys stay.` : 'Every certificate of this host goes.'}{' '}
      Repositories that rely on that can no longer be read.
    </ConfirmDelete>
  );
}
