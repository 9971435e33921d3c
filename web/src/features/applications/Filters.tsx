import { Button, Group, NativeSelect, SegmentedControl, VisuallyHidden } from '@mantine/core';
import { LayoutGrid, List, Tag } from 'lucide-react';
import type { Schema } from '@/api';
import { Facet, joinValues, SearchBox, useParam, useSetParams } from '@/ui';
import type { filterOf } from './listing';

export const sorts = [
  { value: 'problems', label: 'Problems first' },
  { value: 'name', label: 'By name' },
  { value: 'project', label: 'By project' },
  { value: 'cluster', label: 'By cluster' },
  { value: '-synced', label: 'Last synced' },
  { value: '-created', label: 'Newest' },
];

const views = [
  { value: 'table', name: 'Table', Icon: List },
  { value: 'tiles', name: 'Tiles', Icon: LayoutGrid },
].map(({ value, name, Icon }) => ({
  value,
  label: (
    <>
      <Icon size={16} style={{ verticalAlign: 'middle' }} />
      <VisuallyHidden>{name}</VisuallyHidden>
    </>
  ),
}));

interface Props {
  counts?: Schema<'kedgeCounts'>;
  filter: ReturnType<typeof filterOf>;
  sort: string;
  onClear?: () => void;
}

export function Filters({ counts, filter, sort, onClear }: Props) {
  const setParams = useSetParams();
  const [view, setView] = useParam('view');
  const choose = (name: string) => (values: string[]) => setParams({ [name]: joinValues(values) });
  return (
    <Group gap="xs" role="search">
      <SearchBox
        label="Filter by name"
        value={filter['filter.search'] ?? ''}
        onChange={(search) => setParams({ search })}
      />
      <Facet label="Project" counts={counts?.projects} chosen={filter['filter.projects']} onChange={choose('proj')} />
      <Facet
        label="Cluster"
        counts={counts?.clusters}
        chosen={filter['filter.clusters']}
        onChange={choose('cluster')}
      />
      <Facet
        label="Namespace"
        counts={counts?.namespaces}
        chosen={filter['filter.namespaces']}
        onChange={choose('namespace')}
      />
      {filter['filter.repos'].length > 0 && (
        <Facet label="Repository" chosen={filter['filter.repos']} onChange={choose('repo')} />
      )}
      <SearchBox
        label="Labels: tier=web"
        icon={<Tag size={16} />}
        whenDone
        value={filter['filter.selector'] ?? ''}
        onChange={(labels) => setParams({ labels })}
      />
      {onClear && (
        <Button variant="subtle" px="xs" onClick={onClear}>
          Clear filters
        </Button>
      )}
      <Group gap="xs" ml="auto">
        <NativeSelect
          aria-label="Order"
          data={sorts}
          value={sort}
          onChange={(event) => setParams({ sort: event.currentTarget.value })}
        />
        <SegmentedControl aria-label="View" data={views} value={view === 'tiles' ? view : 'table'} onChange={setView} />
      </Group>
    </Group>
  );
}
