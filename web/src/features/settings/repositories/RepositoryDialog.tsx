import { Alert } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { CircleCheck, CircleX } from 'lucide-react';
import { useState } from 'react';
import { api, get } from '@/api';
import {
  type Attempt,
  Cursor,
  explainTaken,
  Form,
  FormDialog,
  rebaseOrThrow,
  same,
  TextField,
  useDraft,
  useOnce,
} from '@/forms';
import { useRefusal } from '@/forms/suggestions';
import { GuardedButton, Loaded } from '@/ui';
import { changedFields, type Draft, draftOf, type Field, maskedProxy, scopedObject, settled } from './model';
import { RepositoryFields } from './RepositoryFields';

/** A repository or a credential template. One that is yet to be added has no `repo`. */
export interface Target {
  repo?: string;
  project?: string;
  template: boolean;
}

interface Props {
  target: Target;
  onClose: () => void;
}

export function RepositoryDialog(props: Props) {
  const { repo, template } = props.target;
  return (
    <FormDialog
      title={`${repo ? 'Edit' : 'Add'} ${template ? 'credential template' : 'repository'}`}
      onClose={props.onClose}
    >
      {repo ? <Stored {...props} /> : <Editor {...props} start={draftOf({ type: 'git' })} />}
    </FormDialog>
  );
}

function Stored(props: Props) {
  const stored = useOnce('/api/kedge/v1/connection', { query: props.target });
  return (
    <Loaded query={stored}>
      {({ repository = {}, hidden }) => <Editor {...props} start={draftOf(repository, (hidden ?? []) as Field[])} />}
    </Loaded>
  );
}

function Editor({ target, start, onClose }: Props & { start: Draft }) {
  const { template } = target;
  const stored = target.repo !== undefined;
  const [draft, cursor] = useDraft(start);
  const { values, kept } = settled(start, draft);
  const updatedFields = changedFields(start, draft);
  const masked = updatedFields.includes('proxy') && maskedProxy(values.proxy);
  const refusal = useRefusal(
    'repositories',
    stored ? 'update' : 'create',
    values.repo ? scopedObject(values.project, values.repo) : undefined,
  );

  async function save({ accepted }: Attempt) {
    if (stored) {
      const { repository: latest = {} } = await get('/api/kedge/v1/connection', { query: target });
      const part = (all: Draft['values']) => Object.fromEntries(updatedFields.map((field) => [field, all[field]]));
      rebaseOrThrow(part(start.values), part(values), part(latest), accepted);
      return api.PATCH('/api/kedge/v1/connection', { body: { repository: values, updatedFields, template } });
    }
    const { repo: url, ...shared } = values;
    const added = template
      ? api.POST('/api/v1/repocreds', { body: { url, ...shared } })
      : api.POST('/api/v1/repositories', { body: values });
    return added.catch(explainTaken(`An entry for ${url}`));
  }

  // A template is no repository, so it is tried on one below it. Credentials that are not shown are then inherited.
  const [sample, setSample] = useState('');
  const inherits = template && kept.length > 0;
  const trial = template
    ? { repository: { ...(!inherits && values), type: values.type, repo: sample.trim() } }
    : { repository: values, stored, updatedFields };
  const test = useMutation({ mutationFn: (body: typeof trial) => api.POST('/api/kedge/v1/connection/test', { body }) });
  const tested = same(test.variables, trial);
  const untestable = template
    ? !values.repo || !sample.trim().startsWith(values.repo)
      ? 'Give a repository below the address, to test with.'
      : inherits && updatedFields.length > 0 && 'Save first: the test uses the stored credentials.'
    : !values.repo && 'Give the address first.';

  return (
    <Form
      verb={stored ? 'Save' : 'Add'}
      save={save}
      success={`${stored ? 'Saved' : 'Added'} ${template ? 'the template' : 'the repository'}`}
      blocked={refusal || masked || (stored && updatedFields.length === 0 && 'Nothing has changed.')}
      onSaved={onClose}
      onCancel={onClose}
      aside={
        <GuardedButton
          variant="default"
          blocked={refusal || masked || untestable}
          loading={test.isPending}
          onClick={() => test.mutate(trial)}
        >
          Test connection
        </GuardedButton>
      }
      notice={
        tested &&
        !test.isPending && (
          <Alert
            p="sm"
            icon={test.error ? <CircleX size={16} /> : <CircleCheck size={16} />}
            vars={() => ({
              root: {
                '--alert-bg': `var(--k-${test.error ? 'bad' : 'good'}-bg)`,
                '--alert-color': `var(--k-${test.error ? 'bad' : 'good'})`,
              },
            })}
          >
            {test.error?.message ?? 'Connected.'}
          </Alert>
        )
      }
    >
      <RepositoryFields draft={cursor} hidden={start.kept} stored={stored} template={template} />
      {template && (
        <TextField
          of={new Cursor(sample, (text = '') => setSample(text))}
          label="Repository to test with"
          description="It is not stored."
        />
      )}
    </Form>
  );
}
