import { useParams } from 'react-router';
import { api, get } from '@/api';
import { type Attempt, DeployedWarning, explainTaken, saveEdit, useDraft, useOnce } from '@/forms';
import { ManifestForm } from '@/forms/ManifestForm';
import { newMetadata } from '@/forms/metadata';
import { useRefusal } from '@/forms/suggestions';
import { Loaded, Page } from '@/ui';
import { crumbsTo } from '../parts';
import { editable, type Project, projectPath, withEdit } from './model';
import { ProjectFields } from './ProjectFields';

const blank: Project = { metadata: { name: '' }, spec: {} };

export function NewProjectPage() {
  const [project, draft] = useDraft(blank);
  const name = project.metadata?.name ?? '';
  const refusal = useRefusal('projects', 'create', name || undefined);
  const save = () =>
    api
      .POST('/api/v1/projects', {
        body: { project: { ...editable(project), metadata: newMetadata(project.metadata) } },
      })
      .catch(explainTaken(`A project named ${name}`));
  return (
    <Page title="New project" crumbs={crumbsTo('projects')}>
      <ManifestForm
        kind="AppProject"
        start={blank}
        draft={draft}
        stored={false}
        verb="Create"
        save={save}
        success={`Created ${name}`}
        blocked={refusal}
        savedTo={projectPath(name)}
        cancelTo="/settings/projects"
      >
        <ProjectFields draft={draft} />
      </ManifestForm>
    </Page>
  );
}

export function EditProjectPage() {
  const { name = '' } = useParams();
  const project = useOnce('/api/v1/projects/{name}', { path: { name } });
  return (
    <Page title={`Edit ${name}`} crumbs={[...crumbsTo('projects'), { label: name, to: projectPath(name) }]}>
      <Loaded query={project}>{(stored) => <Edit key={name} name={name} stored={stored} />}</Loaded>
    </Page>
  );
}

function Edit({ name, stored }: { name: string; stored: Project }) {
  const start = editable(stored);
  const [project, draft] = useDraft(start);
  const refusal = useRefusal('projects', 'update', name);
  const save = ({ accepted }: Attempt) =>
    saveEdit({
      start,
      draft: project,
      accepted,
      editable,
      read: () => get('/api/v1/projects/{name}', { path: { name } }),
      write: (latest, merged) =>
        api.PUT('/api/v1/projects/{project.metadata.name}', {
          params: { path: { 'project.metadata.name': name } },
          body: { project: withEdit(latest, merged) },
        }),
    });
  return (
    <ManifestForm
      kind="AppProject"
      start={start}
      draft={draft}
      stored
      verb="Save"
      save={save}
      success={`Saved ${name}`}
      blocked={refusal}
      savedTo={projectPath(name)}
      cancelTo={projectPath(name)}
      warning={<DeployedWarning noun="project" annotations={stored.metadata?.annotations} />}
    >
      <ProjectFields draft={draft} stored={stored} />
    </ManifestForm>
  );
}
