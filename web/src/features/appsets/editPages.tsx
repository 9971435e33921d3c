import { useRef, useState } from 'react';
import { useParams } from 'react-router';
import { api, get } from '@/api';
import { type Attempt, DeployedWarning, explainTaken, saveEdit, useDraft, useOnce } from '@/forms';
import { ManifestForm } from '@/forms/ManifestForm';
import { newMetadata, withMetadata } from '@/forms/metadata';
import { useRefusal } from '@/forms/suggestions';
import { useAppObject, useSettings } from '@/session';
import { ConfirmDelete, Loaded, Page, setPath } from '@/ui';
import { Losses } from './Losses';
import { type AppSet, editable, projectOf } from './model';
import { generate, Preview } from './Preview';

const list = { label: 'ApplicationSets', to: '/applicationsets' };

const blank: AppSet = {
  metadata: { name: '' },
  spec: {
    goTemplate: true,
    goTemplateOptions: ['missingkey=error'],
    generators: [{ git: { repoURL: '', revision: 'HEAD', directories: [{ path: 'apps/*' }] } }],
    template: {
      metadata: { name: '{{.path.basenameNormalized}}' },
      spec: {
        project: 'default',
        source: { repoURL: '', targetRevision: 'HEAD', path: '{{.path.path}}' },
        destination: { name: 'in-cluster', namespace: '{{.path.basenameNormalized}}' },
      },
    },
  },
};

export function NewSetPage() {
  const [set, draft] = useDraft(blank);
  const { controllerNamespace } = useSettings();
  const objectOf = useAppObject();
  const { name, namespace = controllerNamespace } = set.metadata ?? {};
  const refusal = useRefusal('applicationsets', 'create', name ? objectOf(projectOf(set), namespace, name) : undefined);
  const save = () =>
    api
      .POST('/api/v1/applicationsets', { body: { metadata: newMetadata(set.metadata), spec: set.spec } })
      .catch(explainTaken(`A set named ${name}`));
  return (
    <Page
      title="New ApplicationSet"
      crumbs={[list]}
      description="This one makes an Application of each folder in apps/. Give it a name and a repository, or paste your own."
    >
      <ManifestForm
        kind="ApplicationSet"
        start={blank}
        draft={draft}
        stored={false}
        verb="Create"
        save={save}
        success={`Created ${name}`}
        blocked={name ? refusal : 'Give it a name.'}
        savedTo={setPath(namespace, name)}
        cancelTo={list.to}
        preview={<Preview draft={set} />}
      />
    </Page>
  );
}

const queryOf = (appsetNamespace = '', name = '') => ({ path: { name }, query: { appsetNamespace } });

export function EditSetPage() {
  const { namespace, name = '' } = useParams();
  const set = useOnce('/api/v1/applicationsets/{name}', queryOf(namespace, name));
  return (
    <Page title={`Edit ${name}`} crumbs={[list, { label: name, to: setPath(namespace, name) }]}>
      <Loaded query={set}>{(stored) => <Edit key={stored.metadata?.uid} stored={stored} />}</Loaded>
    </Page>
  );
}

function Edit({ stored }: { stored: AppSet }) {
  const start = editable(stored);
  const [set, draft] = useDraft(start);
  const { name = '', namespace, annotations } = stored.metadata ?? {};
  const refusal = useRefusal('applicationsets', 'update', useAppObject()(projectOf(stored), namespace, name));
  const [question, setQuestion] = useState<{ set: AppSet; names: string[]; answer: (yes: boolean) => void }>();
  const agreed = useRef<string[]>([]);

  /** A slip in a generator deletes Applications, and the guard steps in only if that is most of them. */
  async function agreeToLosses(latest: AppSet, edited: AppSet) {
    const kept = new Set((await generate(edited)).map((app) => app.metadata?.name));
    const names = (latest.status?.resources ?? []).flatMap(({ name = '' }) => (kept.has(name) ? [] : [name]));
    if (names.every((name) => agreed.current.includes(name))) return;
    const yes = await new Promise<boolean>((answer) => setQuestion({ set: latest, names, answer }));
    setQuestion(undefined);
    if (!yes) throw new Error('Nothing was saved.');
    agreed.current = names;
  }

  const save = ({ accepted }: Attempt) =>
    saveEdit({
      start,
      draft: set,
      accepted,
      editable,
      read: () => get('/api/v1/applicationsets/{name}', queryOf(namespace, name)),
      async write(latest, merged) {
        const { metadata, spec } = latest;
        await agreeToLosses(latest, merged);
        return api.PUT('/api/kedge/v1/applicationsets/{name}', {
          params: { path: { name } },
          body: {
            appsetNamespace: namespace,
            original: { metadata, spec },
            applicationset: { metadata: withMetadata(metadata, merged.metadata), spec: merged.spec },
          },
        });
      },
    });
  const page = setPath(namespace, name);
  return (
    <>
      <ManifestForm
        kind="ApplicationSet"
        start={start}
        draft={draft}
        stored
        verb="Save"
        save={save}
        success={`Saved ${name}`}
        blocked={
          refusal ||
          (projectOf(set).includes('{{') &&
            'A set with a templated project can only be changed in Git, or with kubectl.')
        }
        savedTo={page}
        cancelTo={page}
        warning={<DeployedWarning noun="set" annotations={annotations} />}
        preview={<Preview draft={set} stored={stored} />}
      />
      {question && (
        <ConfirmDelete
          opened
          verb="Save"
          kind="ApplicationSet"
          name={name}
          onClose={() => question.answer(false)}
          onConfirm={() => Promise.resolve(question.answer(true))}
        >
          <Losses set={question.set} count={question.names.length} names={question.names.join(', ')}>
            {' '}
            The set's policy or the deletion guard may still hold that back.
          </Losses>
        </ConfirmDelete>
      )}
    </>
  );
}
