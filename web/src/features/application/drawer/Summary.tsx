import { Anchor, Stack, Text } from '@mantine/core';
import { Link } from 'react-router';
import { useGet } from '@/api';
import { Ago, Facts } from '@/ui';
import { drawerOf, useScope, useSearchLink } from '../context';
import { lines, links, pairs } from '../facts';
import { isPod, type Resource } from '../model/resources';
import { useLive, useResourceParams } from '../queries';

const roles: Partial<Record<Resource['role'], string>> = {
  extra: 'The source no longer has it. A sync with prune deletes it.',
  hook: 'It is a hook, which a sync creates.',
  orphan: 'It shares the namespace, but belongs to no Application.',
};

export function Summary({ resource: r }: { resource: Resource }) {
  const { resources } = useScope();
  const link = useSearchLink();
  const deep = useGet('/api/v1/applications/{name}/resource/links', useResourceParams(r), { enabled: Boolean(r.uid) });
  const { manifest } = useLive(r);
  const { conditions } = (manifest?.status ?? {}) as { conditions?: unknown };
  const related = (is: (other: Resource) => boolean) =>
    lines(
      [...resources.values()]
        .filter(is)
        .slice(0, 50)
        .map((other) => (
          <Anchor component={Link} to={link(drawerOf(other.key))} preventScrollReset>
            {other.kind} {other.name}
          </Anchor>
        )),
    );
  const amount = (value: string | undefined, unit: string, scale = 1) =>
    Number(value) > 0 && `${Math.round(Number(value) / scale)}${unit}`;
  return (
    <Stack>
      {roles[r.role] && <Text>{roles[r.role]}</Text>}
      <Facts
        items={[
          ['Health', r.message],
          ['State', isPod(r) && r.info['Status Reason']],
          ['Ready containers', r.info.Containers],
          ['Restarts', r.info['Restart Count']],
          ['Node', r.info.Node],
          // The API gives both in thousandths.
          ['CPU request', amount(r.info.cpu, 'm')],
          ['Memory request', amount(r.info.memory, ' MiB', 1000 * 2 ** 20)],
          ['Conditions', Array.isArray(conditions) && lines(conditions.map(describeCondition))],
          ['API version', [r.group, r.version].filter(Boolean).join('/')],
          ['Created', r.createdAt && <Ago time={r.createdAt} />],
          ['Sync wave', r.wave],
          ['Images', lines(r.images)],
          ['Labels', pairs(manifest?.metadata?.labels)],
          ['Links', links(r.urls, deep.data?.items)],
          ['Owned by', related((other) => r.owners.includes(other.uid ?? ''))],
          ['Owns', related((other) => other.owners.includes(r.uid ?? ''))],
        ]}
      />
    </Stack>
  );
}

/** A custom resource may have anything under this name. */
function describeCondition(condition: unknown) {
  const { type, status, message } = Object(condition) as Record<string, unknown>;
  return (
    <>
      {String(type)}: {String(status)}
      {typeof message === 'string' && (
        <Text span c="dimmed">
          {' '}
          · {message}
        </Text>
      )}
    </>
  );
}
