import { Group, Stack, Switch, Text } from '@mantine/core';
import { CircleCheck, Pencil } from 'lucide-react';
import { lazy, useMemo, useState } from 'react';
import { Empty, GuardedButton, Loaded } from '@/ui';
import { ChangeDiff, DiffControls } from '../ChangeList';
import { ManifestView } from '../Code';
import { useResourceCan } from '../context';
import { liveChanges } from '../model/changes';
import { parseManifest, readable, type Manifest } from '../model/manifest';
import type { Resource } from '../model/resources';
import { useDiffs, useLive } from '../queries';
import classes from './drawer.module.css';

const EditLive = lazy(async () => ({ default: (await import('./EditLive')).EditLive }));

export function Live({ resource }: { resource: Resource }) {
  const { query, manifest } = useLive(resource);
  const can = useResourceCan('update', resource);
  const [whole, setWhole] = useState(false);
  const [editing, setEditing] = useState<Manifest>();
  const shown = useMemo(() => manifest && (whole ? manifest : readable(manifest)), [manifest, whole]);
  if (editing) return <EditLive resource={resource} original={editing} onClose={() => setEditing(undefined)} />;
  return (
    <Loaded query={query}>
      {() =>
        manifest &&
        shown && (
          <div className={classes.fill}>
            <Group justify="space-between">
              <Switch label="Managed fields" checked={whole} onChange={() => setWhole(!whole)} />
              <GuardedButton
                size="xs"
                variant="default"
                can={can}
                leftSection={<Pencil size={14} />}
                onClick={() => setEditing(manifest)}
              >
                Edit
              </GuardedButton>
            </Group>
            <div className={classes.rest}>
              <ManifestView manifest={shown} label="Live manifest" height="100%" />
            </div>
          </div>
        )
      }
    </Loaded>
  );
}

/** An empty group or namespace in the request selects any, so the reply may hold namesakes. */
function useDiff(resource: Resource) {
  const query = useDiffs(resource);
  return {
    query,
    diff: query.data?.items?.find(
      ({ group = '', namespace = '' }) => group === resource.group && namespace === resource.namespace,
    ),
  };
}

export function Desired({ resource }: { resource: Resource }) {
  const { query, diff } = useDiff(resource);
  const manifest = useMemo(() => parseManifest(diff?.targetState), [diff]);
  return (
    <Loaded query={query}>
      {() =>
        manifest ? (
          <ManifestView manifest={manifest} label="Desired manifest" height="100%" />
        ) : (
          <Empty title="The source does not have it" />
        )
      }
    </Loaded>
  );
}

export function Difference({ resource }: { resource: Resource }) {
  const { query, diff } = useDiff(resource);
  const [change] = useMemo(() => liveChanges(diff?.modified ? [diff] : []), [diff]);
  return (
    <Loaded query={query}>
      {() =>
        change ? (
          <Stack gap="sm">
            <Group justify="space-between">
              <Text>
                {change.effect === 'create'
                  ? 'A sync creates it'
                  : change.effect === 'delete'
                    ? 'A prune deletes it'
                    : 'From live to desired'}
              </Text>
              <DiffControls />
            </Group>
            <ChangeDiff change={change} />
          </Stack>
        ) : (
          <Empty title="It matches the source" icon={<CircleCheck size={20} />} />
        )
      }
    </Loaded>
  );
}
