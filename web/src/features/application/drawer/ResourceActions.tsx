import { Alert, Button, Group, Menu, Modal, Radio, Stack, Text, TextInput } from '@mantine/core';
import { ArrowUpRight, ChevronDown, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { api, useAction, useGet, type Schema } from '@/api';
import { appPath, ConfirmDelete, GuardedButton, GuardedMenuItem, useSetParams } from '@/ui';
import { drawerOf, useAppCan, useFresh, useResourceCan, useScope } from '../context';
import { takesAlong } from '../model/deletion';
import { isApplication, isSyncable, type Resource } from '../model/resources';
import { automation, busy } from '../model/sources';
import { family } from '../model/tree';
import { ObjectList } from '../ObjectList';
import { useResourceParams } from '../queries';
import { useFocusBack } from '../useFocusBack';

type Action = Schema<'v1alpha1ResourceAction'>;

const labelOf = ({ displayName, name = '' }: Action) =>
  displayName || name.replace(/^./, (first) => first.toUpperCase()).replaceAll('-', ' ');

export function ResourceActions({ resource }: { resource: Resource }) {
  const { app, local, openSync } = useScope();
  const setParams = useSetParams();
  const can = { sync: useAppCan('sync'), delete: useResourceCan('delete', resource) };
  const listed = useFresh(
    useGet('/api/v1/applications/{name}/resource/actions', useResourceParams(resource), {
      enabled: Boolean(resource.uid),
    }),
    resource.resourceVersion,
  );
  const actions = listed.data?.actions ?? [];
  const [asked, ask] = useState<Action | 'delete'>();
  const close = () => ask(undefined);
  const sync = () => {
    setParams(drawerOf());
    openSync([resource.key]);
  };
  return (
    <Group gap="xs">
      {local && isApplication(resource) && resource.uid && (
        <Button
          size="xs"
          variant="default"
          component={Link}
          to={appPath(resource.namespace, resource.name)}
          rightSection={<ArrowUpRight size={14} />}
        >
          Open
        </Button>
      )}
      {isSyncable(resource) && (
        <GuardedButton size="xs" variant="default" can={can.sync} blocked={busy(app)} onClick={sync}>
          Sync
        </GuardedButton>
      )}
      {(actions.length > 0 || listed.error) && (
        <Menu withinPortal={false}>
          <Menu.Target>
            <Button size="xs" variant="default" rightSection={<ChevronDown size={14} />}>
              Actions
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {listed.error && (
              <GuardedMenuItem blocked={listed.error.message}>The actions cannot be listed</GuardedMenuItem>
            )}
            {actions.map((action) => (
              <ActionItem key={action.name} resource={resource} action={action} onClick={() => ask(action)} />
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
      <GuardedButton
        size="xs"
        variant="default"
        can={can.delete}
        blocked={!resource.uid && 'It is not in the cluster'}
        leftSection={<Trash2 size={14} />}
        onClick={() => ask('delete')}
      >
        Delete
      </GuardedButton>
      {asked === 'delete' ? (
        <DeleteResource resource={resource} onClose={close} />
      ) : (
        asked && <RunAction resource={resource} action={asked} onClose={close} />
      )}
    </Group>
  );
}

function ActionItem({ resource, action, onClick }: { resource: Resource; action: Action; onClick: () => void }) {
  const can = useAppCan(`action/${resource.group}/${resource.kind}/${action.name ?? ''}`);
  return (
    <GuardedMenuItem can={can} blocked={action.disabled && 'Not in its present state'} onClick={onClick}>
      {labelOf(action)}
    </GuardedMenuItem>
  );
}

function RunAction({ resource, action, onClose }: { resource: Resource; action: Action; onClose: () => void }) {
  const { path, query } = useResourceParams(resource);
  const run = useAction(
    (form: FormData) =>
      api.POST('/api/v1/applications/{name}/resource/actions/v2', {
        params: { path },
        body: {
          ...query,
          action: action.name,
          resourceActionParameters: [...form].map(([name, value]) => ({ name, value: value as string })),
        },
      }),
    { success: `Ran ${action.name ?? ''} on ${resource.name}`, quiet: true, onSuccess: onClose },
  );
  return (
    <Modal opened onClose={onClose} title={`${labelOf(action)} ${resource.kind} ${resource.name}?`}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack>
          {action.params?.map(({ name }) => (
            <TextInput key={name} name={name} label={name} data-autofocus />
          ))}
          {run.error && <Alert color="red">{run.error.message}</Alert>}
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={run.isPending}>
              {labelOf(action)}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

function DeleteResource({ resource, onClose }: { resource: Resource; onClose: () => void }) {
  useFocusBack();
  const { app, branches } = useScope();
  const { path, query } = useResourceParams(resource);
  const [how, setHow] = useState('foreground');
  // The tree puts a StatefulSet's claims below it, though it does not own them unless its policy says so.
  const all = family(branches, resource.key).map((r) =>
    r.key !== resource.key && r.kind === 'PersistentVolumeClaim' ? { ...r, note: 'only if it is not retained' } : r,
  );
  const remove = () =>
    api.DELETE('/api/v1/applications/{name}/resource', {
      params: { path, query: { ...query, force: how === 'force', orphan: how === 'orphan' } },
    });
  const holds = takesAlong(resource);
  return (
    <ConfirmDelete opened onClose={onClose} kind={resource.kind} name={resource.name} onConfirm={remove}>
      <Stack gap="sm">
        {holds && <Alert color="yellow">It goes {holds}.</Alert>}
        <Radio.Group value={how} onChange={setHow} aria-label="How to delete it">
          <Stack gap="xs">
            <Radio value="foreground" label="Delete it and what it owns" />
            <Radio value="force" label="Force" description="With no grace period, and no wait for what it owns" />
            <Radio value="orphan" label="Keep what it owns" />
          </Stack>
        </Radio.Group>
        <ObjectList title="Will be deleted" items={how === 'orphan' ? [resource] : all} />
        {resource.role === 'managed' && (
          <Text c="dimmed">{automation(app)?.selfHeal ? 'Self-heal' : 'The next sync'} will create it again.</Text>
        )}
      </Stack>
    </ConfirmDelete>
  );
}
