import { Alert, Button, Group, NativeSelect, Switch, Text } from '@mantine/core';
import { Download, Lock } from 'lucide-react';
import { useState } from 'react';
import { apiUrl, isTransient } from '@/api';
import { Empty, Loaded, Loading, SearchBox, useParam } from '@/ui';
import { useAppCan, useScope } from '../context';
import { containersOf } from '../model/manifest';
import { counted, type Resource } from '../model/resources';
import { useLive } from '../queries';
import classes from './drawer.module.css';
import { LogLines } from './LogLines';
import { logsPath, useLog } from './useLog';

/** The default of server.maxPodLogsToRender. */
const mostPods = 10;
const tails = [
  { value: '1000', label: 'Last 1,000' },
  { value: '10000', label: 'Last 10,000' },
  { value: '0', label: 'All lines' },
];

export function Logs({ resource, pods }: { resource: Resource; pods: Resource[] }) {
  const can = useAppCan('get', 'logs');
  const [asked] = useParam('pod');
  const one = pods.find((pod) => pod.name === asked) ?? (pods.length > mostPods && asked !== '*' ? pods[0] : undefined);
  const { query, manifest } = useLive(one ?? pods[0] ?? resource);
  // A Pod that takes the first one's place must not interrupt the reader.
  const [containers, setContainers] = useState<string[]>();
  if (manifest && containersOf(manifest).join() !== containers?.join()) setContainers(containersOf(manifest));

  if (!can.allowed)
    return can.reason ? (
      <Empty title="You may not read logs" icon={<Lock size={20} />}>
        {can.reason}
      </Empty>
    ) : (
      <Loading />
    );
  if (!containers) return <Loaded query={query}>{() => null}</Loaded>;
  return <Reader resource={resource} pods={pods} one={one} containers={containers} />;
}

function Reader({
  resource,
  pods,
  one,
  containers,
}: {
  resource: Resource;
  pods: Resource[];
  one?: Resource;
  containers: string[];
}) {
  const { name, appNamespace } = useScope();
  const [, setPod] = useParam('pod');
  const [asked, setContainer] = useParam('container');
  const [previous, setPrevious] = useParam('previous');
  const [filter, setFilter] = useParam('grep');
  const [tail, setTail] = useState('1000');
  const [options, setOptions] = useState({ Follow: true, Wrap: false, Times: false });
  const container = containers.includes(asked) ? asked : containers[0];
  const follow = options.Follow && !previous;
  const { group, kind, namespace, name: resourceName } = one ?? resource;
  const query = {
    appNamespace,
    group,
    kind,
    namespace,
    resourceName,
    podName: kind === 'Pod' ? resourceName : undefined,
    container,
    filter,
    previous: Boolean(previous),
  };
  // The server reads the Pods that exist when it is asked, each until its container ends.
  const runs = (one ? [one] : pods)
    .map((pod) => [pod.uid, pod.info['Status Reason'], pod.info['Restart Count']])
    .join();
  const log = useLog({ path: { name }, query: { ...query, follow, tailLines: Number(tail) } }, follow ? runs : '');

  return (
    <div className={classes.fill}>
      <Group gap="xs">
        {pods.length > 1 && (
          <NativeSelect
            maw={260}
            aria-label="Pod"
            value={one?.name ?? '*'}
            onChange={(event) => setPod(event.currentTarget.value)}
            data={[{ value: '*', label: `All ${pods.length} Pods` }, ...pods.map((pod) => pod.name)]}
          />
        )}
        <NativeSelect
          maw={200}
          aria-label="Container"
          value={container}
          onChange={(event) => setContainer(event.currentTarget.value)}
          data={containers}
        />
        <NativeSelect
          aria-label="Lines"
          value={tail}
          onChange={(event) => setTail(event.currentTarget.value)}
          data={tails}
        />
        <SearchBox label="Filter, or !text to leave out" value={filter} onChange={setFilter} />
        <Button
          ml="auto"
          variant="default"
          component="a"
          download
          href={apiUrl(logsPath, { path: { name }, query: { ...query, download: true } })}
          leftSection={<Download size={14} />}
        >
          Download
        </Button>
      </Group>
      <Group gap="0.5rem 1.5rem">
        {Object.entries(options).map(([label, on]) => (
          <Switch
            key={label}
            size="xs"
            label={label}
            checked={on}
            onChange={() => setOptions({ ...options, [label]: !on })}
          />
        ))}
        <Switch
          size="xs"
          label="Previous container"
          checked={Boolean(previous)}
          onChange={() => setPrevious(previous ? '' : 'true')}
        />
        <Text size="xs" c="dimmed" ml="auto">
          {counted(log.lines.length, 'line')}
          {log.dropped > 0 && `, after ${log.dropped.toLocaleString('en')} that are not kept`}
          {follow && log.state !== 'opening' && !log.error && (log.state === 'open' ? ' · following' : ' · ended')}
        </Text>
      </Group>
      {log.error && (
        <Alert color="red" flex="none">
          {log.error.message}
          {isTransient(log.error) && ' Trying again…'}
        </Alert>
      )}
      <div className={classes.rest}>
        {log.lines.length > 0 ? (
          <LogLines
            lines={log.lines}
            wrap={options.Wrap}
            times={options.Times}
            pods={!one && pods.length > 1}
            sought={filter.startsWith('!') ? '' : filter}
          />
        ) : log.state === 'opening' ? (
          <Loading />
        ) : (
          !log.error && (
            <Empty title={filter ? 'No line matches' : 'No lines'}>
              {follow && log.state === 'open' && 'New ones will appear here.'}
            </Empty>
          )
        )}
      </div>
    </div>
  );
}
