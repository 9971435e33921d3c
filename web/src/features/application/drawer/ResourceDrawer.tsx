import { Drawer, Group, Tabs, Text } from '@mantine/core';
import { Ghost } from 'lucide-react';
import { lazy, Suspense, useMemo } from 'react';
import { useSettings } from '@/session';
import { Empty, HealthBadge, Loading, SyncBadge, useParam, useSetParams } from '@/ui';
import { drawerOf, useScope } from '../context';
import { Events } from '../Events';
import { KindIcon } from '../KindIcon';
import { isPod, type Resource } from '../model/resources';
import { podsOf } from '../model/tree';
import tabs from '../Views.module.css';
import classes from './drawer.module.css';
import { Logs } from './Logs';
import { Desired, Difference, Live } from './Manifests';
import { ResourceActions } from './ResourceActions';
import { Summary } from './Summary';

const Terminal = lazy(async () => ({ default: (await import('./Terminal')).Terminal }));

export function ResourceDrawer({ loading }: { loading: boolean }) {
  const { resources } = useScope();
  const setParams = useSetParams();
  const [node] = useParam('node');
  // Argo CD's links add a container's number.
  const parts = node.split('/').slice(0, 4);
  const [, kind, , name] = parts;
  const resource = resources.get(parts.join('/'));
  const close = () => {
    // Every open dialog hears Escape, but it is meant for the uppermost.
    if (document.querySelectorAll('[role=dialog]').length < 2) setParams(drawerOf(), { replace: false });
  };
  const title = (
    <Group component="span" gap="xs" wrap="nowrap">
      <KindIcon kind={kind} size={20} />
      <span className={classes.title}>
        <Text span inherit c="dimmed" fw={400}>
          {kind}
        </Text>{' '}
        {name}
      </span>
    </Group>
  );
  return (
    <Drawer
      opened={Boolean(node)}
      onClose={close}
      title={title}
      size={960}
      transitionProps={{ exitDuration: 0 }}
      overlayProps={{ backgroundOpacity: 0.3 }}
      classNames={{ content: classes.content, body: classes.body }}
    >
      {loading ? (
        <Loading />
      ) : resource ? (
        <Contents key={resource.key} resource={resource} />
      ) : (
        <Empty title="This resource has gone" icon={<Ghost size={20} />}>
          It is not part of the Application now.
        </Empty>
      )}
    </Drawer>
  );
}

function Contents({ resource }: { resource: Resource }) {
  const { branches } = useScope();
  const { execEnabled } = useSettings();
  const [asked, setTab] = useParam('tab');
  const pods = useMemo(() => podsOf(branches, resource.key), [branches, resource.key]);
  const offered = [
    { id: 'summary', label: 'Summary', view: <Summary resource={resource} /> },
    resource.uid && { id: 'live', label: 'Live', view: <Live resource={resource} /> },
    resource.role === 'managed' && { id: 'desired', label: 'Desired', view: <Desired resource={resource} /> },
    resource.sync && { id: 'diff', label: 'Diff', view: <Difference resource={resource} /> },
    resource.uid && { id: 'events', label: 'Events', view: <Events of={resource} /> },
    pods.length > 0 &&
      resource.role !== 'orphan' && { id: 'logs', label: 'Logs', view: <Logs resource={resource} pods={pods} /> },
    execEnabled &&
      isPod(resource) &&
      resource.uid && { id: 'exec', label: 'Terminal', view: <Terminal pod={resource} /> },
  ].flatMap((tab) => tab || []);
  const current = offered.find(({ id }) => id === asked) ?? offered[0];

  return (
    <>
      <Group justify="space-between" gap="xs">
        <Group gap="xs">
          {resource.health && <HealthBadge status={resource.health} />}
          {resource.sync && <SyncBadge status={resource.sync} />}
          <Text c="dimmed">{resource.namespace}</Text>
        </Group>
        <ResourceActions resource={resource} />
      </Group>
      <Tabs value={current?.id} onChange={setTab} keepMounted={false} classNames={tabs} className={classes.tabs}>
        <Tabs.List>
          {offered.map(({ id, label }) => (
            <Tabs.Tab key={id} value={id}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {offered.map(({ id, view }) => (
          <Tabs.Panel key={id} value={id} className={classes.panel} tabIndex={0}>
            <Suspense fallback={<Loading />}>{view}</Suspense>
          </Tabs.Panel>
        ))}
      </Tabs>
    </>
  );
}
