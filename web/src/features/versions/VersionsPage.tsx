import {
  Button,
  Checkbox,
  Group,
  Modal,
  SegmentedControl,
  Table,
  Text,
  UnstyledButton,
  VisuallyHidden,
} from '@mantine/core';
import { History, Search, Tags } from 'lucide-react';
import { useMemo, useState } from 'react';
import { type Schema, useGet } from '@/api';
import {
  appPath,
  Empty,
  Facet,
  Loaded,
  Page,
  Panel,
  plural,
  SearchBox,
  shortRevision,
  useListParam,
  useParam,
} from '@/ui';
import { Entry, List } from '@/ui/List';
import { lagOf } from './lag';
import classes from './versions.module.css';

const types = [
  { value: 'all', label: 'All' },
  { value: 'chart', label: 'Charts' },
  { value: 'image', label: 'Images' },
];

const pageSize = 100;

export function VersionsPage() {
  const versions = useGet('/api/kedge/v1/versions', undefined, { refetchInterval: 15_000 });
  const [search, setSearch] = useParam('search');
  const [type, setType] = useParam('type');
  const [lagging, setLagging] = useParam('lagging');
  const [chosen, setChosen] = useListParam('cluster');
  const [limit, setLimit] = useState(pageSize);

  // A cluster is measured against the whole fleet, whichever columns are shown.
  const components = useMemo(
    () =>
      (versions.data?.components ?? []).map(({ placements = [], ...component }) => ({
        ...component,
        byCluster: Map.groupBy(placements, (placement) => placement.cluster ?? ''),
        lag: lagOf(placements.map(({ version = '' }) => version)),
      })),
    [versions.data],
  );
  const all = versions.data?.clusters ?? [];
  const clusters = all.filter((name) => chosen.length === 0 || chosen.includes(name));
  const rows = components
    .map((row) => ({
      ...row,
      lags: clusters.some((name) => row.byCluster.get(name)?.some(({ version = '' }) => row.lag.has(version))),
    }))
    .filter(
      (row) =>
        clusters.some((name) => row.byCluster.has(name)) &&
        row.name?.toLowerCase().includes(search.trim().toLowerCase()),
    )
    .filter((row) => (!type || row.type === type) && (!lagging || row.lags))
    .sort((a, b) => Number(b.lags) - Number(a.lags));
  const counts = Object.fromEntries(
    all.map((name) => [name, components.filter(({ byCluster }) => byCluster.has(name)).length]),
  );

  return (
    <Page
      title="Versions"
      description="The charts and images that run on each cluster. One that is older than elsewhere is marked."
    >
      <Group gap="xs" role="search">
        <SearchBox label="Filter by name" value={search} onChange={setSearch} />
        <Facet label="Cluster" counts={counts} chosen={chosen} onChange={setChosen} />
        <SegmentedControl
          aria-label="Type"
          data={types}
          value={type || 'all'}
          onChange={(next) => setType(next === 'all' ? '' : next)}
        />
        <Checkbox
          ml="xs"
          label="Only those that lag"
          checked={!!lagging}
          onChange={(event) => setLagging(event.currentTarget.checked ? 'true' : '')}
        />
      </Group>
      <Panel flush>
        <Loaded query={versions}>
          {() =>
            components.length === 0 ? (
              <Empty title="Nothing is deployed yet" icon={<Tags size={20} />}>
                Once an Application has synced, its charts and images show here.
              </Empty>
            ) : rows.length === 0 ? (
              <Empty title={lagging ? 'Nothing here lags' : 'Nothing matches'} icon={<Search size={20} />} />
            ) : (
              <div className={classes.scroller}>
                <Table aria-label="Versions by cluster">
                  <Table.Thead>
                    <Table.Tr>
                      <Table.Th className={classes.name}>Component</Table.Th>
                      {clusters.map((name) => (
                        <Table.Th key={name}>{name}</Table.Th>
                      ))}
                    </Table.Tr>
                  </Table.Thead>
                  <Table.Tbody>
                    {rows.slice(0, limit).map(({ type, name, byCluster, lag }) => (
                      <Table.Tr key={`${type}/${name}`}>
                        <Table.Th scope="row" className={classes.name}>
                          {name}{' '}
                          <Text span size="xs" c="dimmed">
                            {type}
                          </Text>
                        </Table.Th>
                        {clusters.map((cluster) => (
                          <Table.Td key={cluster}>
                            {byCluster
                              .get(cluster)
                              ?.map((placement) => (
                                <Version
                                  key={placement.version}
                                  {...placement}
                                  behind={lag.get(placement.version ?? '')}
                                />
                              )) ?? (
                              <Text span c="dimmed">
                                –
                              </Text>
                            )}
                          </Table.Td>
                        ))}
                      </Table.Tr>
                    ))}
                  </Table.Tbody>
                </Table>
              </div>
            )
          }
        </Loaded>
        {rows.length > limit && (
          <Button m="md" variant="default" onClick={() => setLimit(limit + pageSize)}>
            Show more of {rows.length}
          </Button>
        )}
      </Panel>
    </Page>
  );
}

/** A fleet has thousands of these, so a dialog exists only while it is open. */
function Version({
  cluster = '',
  version = '',
  applications = [],
  behind,
}: Schema<'kedgePlacement'> & { behind?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <UnstyledButton
        className={classes.version}
        data-lags={behind && true}
        title={behind ? `${version} is behind ${behind}` : version}
        onClick={() => setOpen(true)}
      >
        {behind && <History size={13} />}
        {version.split('@').map(shortRevision).join('@') || 'latest'}
        {behind && <VisuallyHidden>, behind {behind}</VisuallyHidden>}
      </UnstyledButton>
      {open && (
        <Modal opened onClose={() => setOpen(false)} title={`${version || 'latest'} on ${cluster}`}>
          <Text c="dimmed" mb="sm">
            {plural(applications.length, 'Application')}
            {behind && `, behind ${behind}`}
          </Text>
          <Panel flush>
            <List items={applications.map((id) => id.split('/'))} words={(id) => id} empty={null}>
              {([namespace, name = '']) => <Entry name={name} to={appPath(namespace, name)} />}
            </List>
          </Panel>
        </Modal>
      )}
    </>
  );
}
