import { useParams } from 'react-router';
import { api, get } from '@/api';
import { type Attempt, explainTaken, saveEdit, useDraft, useOnce } from '@/forms';
import { ManifestForm } from '@/forms/ManifestForm';
import { newMetadata, withMetadata } from '@/forms/metadata';
import { useRefusal } from '@/forms/suggestions';
import { useAppObject, useSettings } from '@/session';
import { appPath, Loaded, Page } from '@/ui';
import { ApplicationFields } from './ApplicationFields';
import { type Application, editable } from './model';
import { RevertWarning } from './RevertWarning';

const list = { label: 'Applications', to: '/applications' };

const blank: Application = {
  metadata: { name: '' },
  spec: { project: 'default', source: { repoURL: '', targetRevision: 'HEAD' }, destination: { name: 'in-cluster' } },
};

/** A repository that is down, or a folder that is not pushed yet, need not stop a save. */
const force = (verb: string) => (error: Error) =>
  error.message.includes('InvalidSpecError') && `${verb} without rendering`;

export function NewApplicationPage() {
  const [app, draft] = useDraft(blank);
  const { controllerNamespace } = useSettings();
  const objectOf = useAppObject();
  const { name, namespace = controllerNamespace } = app.metadata ?? {};
  const refusal = useRefusal('applications', 'create', name ? objectOf(app.spec?.project, namespace, name) : undefined);
  async function save({ forced }: Attempt) {
    await api
      .POST('/api/v1/applications', {
        params: { query: { validate: !forced } },
        body: { metadata: newMetadata(app.metadata), spec: app.spec },
      })
      .catch(explainTaken(`An Application named ${name}`));
  }
  return (
    <Page title="New Application" crumbs={[list]}>
      <ManifestForm
        kind="Application"
        start={blank}
        draft={draft}
        stored={false}
        verb="Create"
        save={save}
        force={force('Create')}
        success={`Created ${name}`}
        blocked={refusal}
        savedTo={appPath(namespace, name)}
        cancelTo={list.to}
      >
        <ApplicationFields draft={draft} />
      </ManifestForm>
    </Page>
  );
}

const queryOf = (namespace = '', name = '') => ({
  path: { name },
  query: { appNamespace: namespace, fields: 'metadata,spec' },
});

export function EditApplicationPage() {
  const { namespace, name = '' } = useParams();
  const app = useOnce('/api/v1/applications/{name}', queryOf(namespace, name));
  return (
    <Page title={`Edit ${name}`} crumbs={[list, { label: name, to: appPath(namespace, name) }]}>
      <Loaded query={app}>{(stored) => <Edit key={stored.metadata?.uid} stored={stored} />}</Loaded>
    </Page>
  );
}

function Edit({ stored }: { stored: Application }) {
  const start = editable(stored);
  const [app, draft] = useDraft(start);
  const { name = '', namespace, uid } = stored.metadata ?? {};
  const refusal = useRefusal('applications', 'update', useAppObject()(stored.spec?.project, namespace, name));
  const save = ({ accepted, forced }: Attempt) =>
    saveEdit({
      start,
      draft: app,
      accepted,
      editable,
      read: () => get('/api/v1/applications/{name}', queryOf(namespace, name)),
      write(original, merged) {
        if (original.metadata?.uid !== uid)
          throw new Error(`${name} was deleted and made anew since you began. Copy your YAML, and reload.`);
        const application = { metadata: withMetadata(original.metadata, merged.metadata), spec: merged.spec };
        return api.PUT('/api/kedge/v1/applications/{name}', {
          params: { path: { name } },
          body: { appNamespace: namespace, original, application, skipRender: forced },
        });
      },
    });
  const page = appPath(namespace, name);
  return (
    <ManifestForm
      kind="Application"
      start={start}
      draft={draft}
      stored
      verb="Save"
      save={save}
      force={force('Save')}
      success={`Saved ${name}`}
      blocked={refusal}
      savedTo={page}
      cancelTo={page}
      warning={<RevertWarning app={stored} />}
    >
      <ApplicationFields draft={draft} stored={stored} />
    </ManifestForm>
  );
}
