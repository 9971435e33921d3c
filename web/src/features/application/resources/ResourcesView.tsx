import { Alert, Button, Chip, Group, NativeSelect, SegmentedControl, Stack, Text } from '@mantine/core';
import { SearchX } from 'lucide-react';
import { useMemo } from 'react';
import type { Watched } from '@/api';
import { Empty, lookOf, Loading, SearchBox, useParam, useSetParams } from '@/ui';
import { useScope } from '../context';
import { counted, isFiltered, matcher } from '../model/resources';
import { ResourceList } from './ResourceList';
import { ResourceTree } from './ResourceTree';

const statuses = ['Degraded', 'Missing', 'Unknown', 'Progressing', 'OutOfSync', 'Suspended', 'Healthy'];

export function ResourcesView({ tree, list }: { tree: Watched<unknown>; list: boolean }) {
  const { resources } = useScope();
  const setParams = useSetParams();
  const [search, setSearch] = useParam('search');
  const [kind] = useParam('kind');
  const [status] = useParam('status');
  const filter = useMemo(() => ({ search, kind, status }), [search, kind, status]);
  const all = useMemo(() => [...resources.values()], [resources]);
  const found = useMemo(() => all.filter(matcher(filter)), [all, filter]);
  const kinds = [...new Set([kind, ...all.map((r) => r.kind)])].filter(Boolean).sort();
  const clear = () => setParams({ search: null, kind: null, status: null });

  if (tree.isPending) return <Loading />;
  return (
    <Stack gap="sm">
      {tree.error && (
        <Alert color="yellow" title="Only the managed resources can be shown">
          {tree.error.message}
        </Alert>
      )}
      <Group gap="xs">
        <SearchBox label="Filter resources" value={search} onChange={setSearch} />
        <NativeSelect
          w={140}
          aria-label="Kind"
          value={kind}
          data={[{ value: '', label: 'All kinds' }, ...kinds]}
          onChange={(event) => setParams({ kind: event.currentTarget.value })}
        />
        {statuses.map((name) => {
          const count = all.filter((r) => r.health === name || r.sync === name).length;
          const { tone, Icon } = lookOf(name);
          return (
            (count > 0 || name === status) && (
              <Chip
                key={name}
                size="xs"
                variant="outline"
                checked={name === status}
                onChange={(on) => setParams({ status: on ? name : null })}
              >
                <Group component="span" gap={5} wrap="nowrap">
                  <Icon size={13} color={`var(--k-${tone})`} />
                  {count.toLocaleString('en')} {name}
                </Group>
              </Chip>
            )
          );
        })}
        <Text size="xs" c="dimmed" ml="auto" role="status">
          {isFiltered(filter) && `${found.length.toLocaleString('en')} of `}
          {counted(all.length, 'resource')}
        </Text>
        <SegmentedControl
          aria-label="View"
          value={list ? 'list' : 'tree'}
          onChange={(view) => setParams({ view })}
          data={[
            { value: 'tree', label: 'Tree' },
            { value: 'list', label: 'List' },
          ]}
        />
      </Group>
      {all.length === 0 ? (
        <Empty title="No resources">
          Nothing has been rendered from its source, and nothing in the cluster belongs to it.
        </Empty>
      ) : found.length === 0 ? (
        <Empty title="No resource matches" icon={<SearchX size={20} />}>
          <Button variant="default" mt="xs" onClick={clear}>
            Clear the filters
          </Button>
        </Empty>
      ) : list ? (
        <ResourceList found={found} />
      ) : (
        <ResourceTree filter={filter} />
      )}
    </Stack>
  );
}
