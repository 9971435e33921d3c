import { Group, Select, Switch, Text } from '@mantine/core';
import { CircleCheck, Focus, Network } from 'lucide-react';
import { useMemo, useState } from 'react';
import { useGet } from '@/api';
import { useSettings } from '@/session';
import { Empty, Loaded, Page, Panel, useParam, useSetParams } from '@/ui';
import { Canvas } from './Canvas';
import { forestOf } from './forest';
import classes from './map.module.css';

export function MapPage() {
  const [name] = useParam('name');
  const [appNamespace] = useParam('appNamespace');
  const [problems, setProblems] = useParam('problems');
  // The graph has no stream. A large one is asked for less often.
  const [size, setSize] = useState(0);
  const graph = useGet('/api/kedge/v1/graph', { query: { name, appNamespace } }, { refetchInterval: 2000 + 2 * size });
  if ((graph.data?.nodes?.length ?? 0) !== size) setSize(graph.data?.nodes?.length ?? 0);
  const roots = useMemo(() => forestOf(graph.data ?? {}), [graph.data]);
  return (
    <Page title="Map" description="What deploys what, wave by wave, and what is holding the rest up.">
      <Group gap="sm" role="search">
        <FocusPicker name={name} appNamespace={appNamespace} />
        <Switch
          label="Only problems"
          checked={Boolean(problems)}
          onChange={(event) => setProblems(event.currentTarget.checked ? 'true' : '')}
        />
        <Text component="div" size="xs" c="dimmed" className={classes.legend}>
          <span>deploys</span>
          <span data-edge="depends">depends on</span>
          <span data-edge="waits">waits for</span>
        </Text>
      </Group>
      <Panel flush>
        <Loaded query={graph}>
          {(data) =>
            roots.length === 0 ? (
              <Empty title="Nothing to map yet" icon={<Network size={20} />}>
                Applications and sets appear here, each beside the one that deploys it.
              </Empty>
            ) : problems && !roots.some(({ troubled }) => troubled) ? (
              <Empty title="Everything is Synced and Healthy" icon={<CircleCheck size={20} />} />
            ) : (
              <Canvas
                key={[name, appNamespace, problems].join()}
                graph={data}
                roots={roots}
                onlyTroubled={Boolean(problems)}
              />
            )
          }
        </Loaded>
      </Panel>
    </Page>
  );
}

function FocusPicker({ name, appNamespace }: { name: string; appNamespace: string }) {
  const { controllerNamespace } = useSettings();
  const setParams = useSetParams();
  const [search, setSearch] = useState('');
  const query = { 'filter.search': search.split('/').at(-1), pageSize: 20 };
  const found = useGet('/api/kedge/v1/summaries', { query }, { keepPrevious: true }).data?.items ?? [];
  const label = (app: { name?: string; appNamespace?: string }) =>
    [app.appNamespace !== controllerNamespace && app.appNamespace, app.name].filter(Boolean).join('/');
  const chosen = label({ name, appNamespace });
  return (
    <Select
      aria-label="Focus on an Application"
      placeholder="Focus on an Application"
      leftSection={<Focus size={16} />}
      flex="0 1 20rem"
      searchable
      clearable
      clearButtonProps={{ 'aria-label': 'Show all' }}
      nothingFoundMessage="No Application has that name."
      data={[...new Set([chosen, ...found.map(label)])].filter(Boolean)}
      value={chosen || null}
      onSearchChange={setSearch}
      onChange={(value) => {
        const [name, appNamespace] = value?.split('/').reverse() ?? [];
        setParams({ name, appNamespace }, { replace: false });
      }}
    />
  );
}
