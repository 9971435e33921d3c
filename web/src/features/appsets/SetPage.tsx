import { Tabs, Text } from '@mantine/core';
import { Pencil } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api, isTransient, type Schema, useGet, useWatch } from '@/api';
import { Warning } from '@/forms';
import { toManifest } from '@/forms/document';
import { type Permission, useAppObject, useCan, useSettings } from '@/session';
import {
  Ago,
  appPath,
  ConfirmDelete,
  Empty,
  GuardedButton,
  HealthBadge,
  Loaded,
  Page,
  Panel,
  plural,
  setPath,
  SyncBadge,
  useParam,
} from '@/ui';
import { YamlEditor } from '@/ui/editor';
import { Entry, joined, List } from '@/ui/List';
import { Losses } from './Losses';
import { type AppSet, describeGenerators, editable, guardOf, problemsOf, projectOf } from './model';
import { Rollout } from './Rollout';

const crumbs = [{ label: 'ApplicationSets', to: '/applicationsets' }];

export function SetPage() {
  const { controllerNamespace } = useSettings();
  const { namespace = controllerNamespace, name = '' } = useParams();
  // A watch says nothing of a set that is absent, or that went while the watch was away. A plain read does.
  const read = useGet(
    '/api/v1/applicationsets/{name}',
    { path: { name }, query: { appsetNamespace: namespace } },
    { refetchInterval: 30_000 },
  );
  const watch = useWatch(
    '/api/v1/stream/applicationsets',
    read.data ? { query: { name, appSetNamespace: namespace } } : null,
    (_: Schema<'v1alpha1ApplicationSetWatchEvent'> | undefined, event) => event,
  );
  const set = watch.data?.applicationSet ?? read.data;
  const deleted = watch.data?.type === 'DELETED';
  const refused = [read, watch].find(({ error }) => error && !isTransient(error));
  if (deleted || refused || !set) {
    return (
      <Page title={name} crumbs={crumbs}>
        {deleted ? (
          <Empty title="This set has been deleted" />
        ) : (
          <Loaded<unknown> query={refused ?? read}>{() => null}</Loaded>
        )}
      </Page>
    );
  }
  return <Details set={set} />;
}

function Details({ set }: { set: AppSet }) {
  const { name = '', namespace, deletionTimestamp } = set.metadata ?? {};
  const object = useAppObject()(projectOf(set), namespace, name);
  const [mayUpdate, mayDelete] = [
    useCan('applicationsets', 'update', object),
    useCan('applicationsets', 'delete', object),
  ];
  const [tab, setTab] = useParam('tab');
  const [deleting, setDeleting] = useState(false);
  const navigate = useNavigate();
  const guard = guardOf(set);
  async function remove() {
    await api.DELETE('/api/v1/applicationsets/{name}', {
      params: { path: { name }, query: { appsetNamespace: namespace } },
    });
    await navigate('/applicationsets');
  }
  return (
    <Page
      title={name}
      crumbs={crumbs}
      badges={<HealthBadge status={set.status?.health?.status} />}
      description={joined(
        `From ${describeGenerators(set.spec?.generators).join(', ')}`,
        `Project ${projectOf(set)}`,
        deletionTimestamp && 'Being deleted',
      )}
      actions={
        <>
          <GuardedButton
            variant="default"
            can={mayDelete}
            blocked={!!deletionTimestamp && 'It is being deleted.'}
            onClick={() => setDeleting(true)}
          >
            Delete
          </GuardedButton>
          <GuardedButton can={mayUpdate} to={`${setPath(namespace, name)}/edit`} leftSection={<Pencil size={16} />}>
            Edit
          </GuardedButton>
        </>
      }
    >
      {/* An approval is of one list, so a new list closes the dialog. */}
      {guard && <Guard key={guard.list} set={set} guard={guard} can={mayUpdate} />}
      {problemsOf(set)
        .filter(({ type }) => !guard || type !== 'DeletionGuardWarning')
        .map(({ type = '', message }) => (
          <Warning key={type} title={type === 'ErrorOccurred' ? 'The set has a fault' : type}>
            {message}
          </Warning>
        ))}
      <Rollout set={set} />
      <Tabs value={['conditions', 'yaml'].includes(tab) ? tab : 'applications'} onChange={setTab} keepMounted={false}>
        <Tabs.List mb="md">
          <Tabs.Tab value="applications">Applications ({set.status?.resourcesCount ?? 0})</Tabs.Tab>
          <Tabs.Tab value="conditions">Conditions</Tabs.Tab>
          <Tabs.Tab value="yaml">YAML</Tabs.Tab>
        </Tabs.List>
        <Panel flush>
          <Tabs.Panel value="applications">
            <Generated set={set} />
          </Tabs.Panel>
          <Tabs.Panel value="conditions">
            <List
              items={set.status?.conditions}
              words={({ type }) => [type]}
              empty={<Empty title="The controller has not looked at this set yet" />}
            >
              {({ type, status, message, lastTransitionTime }) => (
                <Entry
                  name={`${type}: ${status}`}
                  detail={message}
                  facts={
                    <Text size="xs" c="dimmed">
                      <Ago time={lastTransitionTime} />
                    </Text>
                  }
                />
              )}
            </List>
          </Tabs.Panel>
          <Tabs.Panel value="yaml">
            <YamlEditor label="The set as YAML" value={toManifest('ApplicationSet', editable(set))} />
          </Tabs.Panel>
        </Panel>
      </Tabs>
      <ConfirmDelete
        opened={deleting}
        onClose={() => setDeleting(false)}
        kind="ApplicationSet"
        name={name}
        onConfirm={remove}
      >
        <Losses
          set={set}
          count={set.status?.resourcesCount ?? 0}
          names={set.status?.resources?.map((app) => app.name).join(', ')}
        >
          {['create-only', 'create-update'].includes(set.spec?.syncPolicy?.applicationsSync ?? '') &&
            ' Its policy keeps the Applications instead, if the set has a finalizer and the controller heeds that policy.'}
        </Losses>
      </ConfirmDelete>
    </Page>
  );
}

function Guard({
  set,
  guard: { count, total, names, list },
  can,
}: {
  set: AppSet;
  guard: NonNullable<ReturnType<typeof guardOf>>;
  can: Permission;
}) {
  const { name = '', namespace } = set.metadata ?? {};
  const [asking, setAsking] = useState(false);
  const approve = () =>
    api.POST('/api/kedge/v1/applicationsets/{name}/approve', {
      params: { path: { name } },
      body: { appsetNamespace: namespace, list },
    });
  return (
    <>
      <Warning title={`Deleting ${count} of ${plural(total, 'Application')} waits for approval`}>
        The generators no longer give them. If that is a mistake, mend what they read, and nothing is deleted.
        <GuardedButton
          display="block"
          mt="xs"
          size="xs"
          fz="sm"
          variant="default"
          can={can}
          onClick={() => setAsking(true)}
        >
          Review and approve
        </GuardedButton>
      </Warning>
      <ConfirmDelete
        opened={asking}
        onClose={() => setAsking(false)}
        verb="Approve"
        kind="the deletions of"
        name={name}
        onConfirm={approve}
      >
        <Losses set={set} count={count} names={names} />
      </ConfirmDelete>
    </>
  );
}

function Generated({ set: { metadata, status } }: { set: AppSet }) {
  const well = (app: { status?: string; health?: { status?: string } }) =>
    Number(app.status === 'Synced' && app.health?.status === 'Healthy');
  const listed = status?.resources?.length ?? 0;
  return (
    <>
      <List
        items={status?.resources?.toSorted((a, b) => well(a) - well(b))}
        words={({ name }) => [name]}
        empty={<Empty title="It has generated no Applications" />}
      >
        {(app) => (
          <Entry
            name={app.name ?? ''}
            to={appPath(app.namespace ?? metadata?.namespace, app.name)}
            facts={
              <>
                <HealthBadge status={app.health?.status} />
                <SyncBadge status={app.status} />
              </>
            }
          />
        )}
      </List>
      {listed < (status?.resourcesCount ?? 0) && (
        <Text c="dimmed" p="md">
          The set's status lists only the first {listed}.
        </Text>
      )}
    </>
  );
}
