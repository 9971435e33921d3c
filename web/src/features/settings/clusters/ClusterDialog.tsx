import { Code, Text } from '@mantine/core';
import { api, get } from '@/api';
import {
  type Attempt,
  CheckField,
  type Cursor,
  explainTaken,
  Fields,
  FileField,
  Form,
  FormDialog,
  MapField,
  More,
  Rows,
  saveEdit,
  SelectField,
  SuggestField,
  TagsField,
  TextField,
  useDraft,
} from '@/forms';
import { useProjectNames, useRefusal } from '@/forms/suggestions';
import { maskedProxy, scopedObject } from '../repositories/model';
import {
  changedFields,
  type Cluster,
  type Config,
  configFor,
  editable,
  identify,
  type Method,
  methods,
  ownServer,
} from './model';

export function ClusterDialog({ stored, onClose }: { stored?: Cluster; onClose: () => void }) {
  const start = editable(stored ?? {});
  const [cluster, draft] = useDraft(start);
  // With no method, the stored credentials stay.
  const [{ method, config }, login] = useDraft<{ method?: Method; config: Config }>({
    method: stored ? undefined : 'token',
    config: stored?.config ?? {},
  });
  const refusal = useRefusal(
    'clusters',
    stored ? 'update' : 'create',
    cluster.server && scopedObject(cluster.project, cluster.server),
  );
  const projects = useProjectNames();

  function save({ accepted }: Attempt) {
    const connection = method && { config: configFor(method, config) };
    if (!stored) {
      return api
        .POST('/api/v1/clusters', { body: { ...cluster, ...connection } })
        .catch(explainTaken(`An entry for ${cluster.server}`));
    }
    return saveEdit({
      start,
      draft: cluster,
      accepted,
      editable,
      read: () => get('/api/v1/clusters/{id.value}', identify(stored)),
      async write(latest, merged) {
        const updatedFields = [...changedFields(latest, merged), ...(connection ? ['config'] : [])];
        // To the server, no fields means all of them.
        if (updatedFields.length === 0) return;
        await api.PUT('/api/v1/clusters/{id.value}', {
          params: { ...identify(stored), query: { updatedFields } },
          body: { ...merged, ...connection },
        });
      },
    });
  }

  return (
    <FormDialog title={stored ? 'Edit cluster' : 'Add cluster'} onClose={onClose}>
      <Form
        verb={stored ? 'Save' : 'Add'}
        save={save}
        success={stored ? 'Saved the cluster' : 'Added the cluster'}
        blocked={
          refusal ||
          (method && maskedProxy(config.proxyUrl)) ||
          (!!stored && !method && changedFields(start, cluster).length === 0 && 'Nothing has changed.')
        }
        onSaved={onClose}
        onCancel={onClose}
      >
        {!stored && (
          <Text c="dimmed">
            Kedge stores a cluster only if it can connect. <Code>kedge cluster add CONTEXT</Code> also makes the
            ServiceAccount and its token.
          </Text>
        )}
        <Fields>
          <TextField
            of={draft.at('name')}
            label="Name"
            required
            data-autofocus
            description={
              stored && cluster.name !== start.name && `Applications that name ${start.name} lose their destination.`
            }
          />
          <TextField
            of={draft.at('server')}
            label="API server"
            required
            disabled={!!stored}
            placeholder="https://k8s.example.com:6443"
          />
        </Fields>
        {cluster.server !== ownServer && (
          <SelectField
            of={login.at('method')}
            label="Credentials"
            choices={{ ...(stored && { '': 'Keep the stored ones' }), ...methods }}
            description={
              stored && method && "These replace the whole connection, so give the authority's certificate again."
            }
          />
        )}
        {method && cluster.server !== ownServer && <Credentials method={method} config={login.exact('config')} />}
        <MapField of={draft.at('labels')} label="Labels" noun="label" />
        <More label="Scope and annotations" used={!!(start.project ?? start.namespaces)}>
          <SuggestField
            of={draft.at('project')}
            label="Only for project"
            placeholder="All projects"
            suggestions={projects}
          />
          <TagsField of={draft.at('namespaces')} label="Only these namespaces" />
          {cluster.namespaces && (
            <CheckField of={draft.at('clusterResources')} label="Manage cluster-wide objects too" />
          )}
          <MapField of={draft.at('annotations')} label="Annotations" noun="annotation" />
        </More>
      </Form>
    </FormDialog>
  );
}

function Credentials({ method, config }: { method: Method; config: Cursor<Config> }) {
  const [tls, aws, exec] = [config.at('tlsClientConfig'), config.at('awsAuthConfig'), config.at('execProviderConfig')];
  return (
    <>
      {method === 'token' && (
        <TextField of={config.at('bearerToken')} label="Token" required type="password" autoComplete="new-password" />
      )}
      {method === 'certificate' && (
        <Fields>
          <FileField of={tls.at('certData')} label="Client certificate" required />
          <FileField of={tls.at('keyData')} label="Client key" required />
        </Fields>
      )}
      {method === 'aws' && (
        <Fields>
          <TextField of={aws.at('clusterName')} label="Name in EKS" required />
          <TextField of={aws.at('roleARN')} label="Role to assume" placeholder="arn:aws:iam::…" />
        </Fields>
      )}
      {method === 'exec' && (
        <>
          <TextField
            of={exec.at('command')}
            label="Command"
            required
            description="It must be in the images of the controller and the API server."
          />
          <Rows of={exec.at('args')} label="Arguments" noun="argument" blank="">
            {(row) => <TextField of={row} label="Argument" />}
          </Rows>
          <MapField of={exec.at('env')} label="Environment" noun="variable" />
        </>
      )}
      {!tls.value?.insecure && (
        <FileField
          of={tls.at('caData')}
          label="Certificate authority"
          placeholder="As PEM. Without it, the system's are trusted."
        />
      )}
      <More label="Network and TLS" used={!!(tls.value?.insecure || tls.value?.serverName || config.value?.proxyUrl)}>
        <Fields>
          <TextField of={tls.at('serverName')} label="Name in the server's certificate" />
          <TextField of={config.at('proxyUrl')} label="Proxy" error={maskedProxy(config.value?.proxyUrl)} />
        </Fields>
        <CheckField
          of={tls.at('insecure')}
          label="Do not verify the server"
          description="Anyone on the way could pose as it, and take the credentials."
        />
      </More>
    </>
  );
}
