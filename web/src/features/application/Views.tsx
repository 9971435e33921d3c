import { Badge, Tabs } from '@mantine/core';
import { useSearchParams } from 'react-router';
import type { Watched } from '@/api';
import { useSetParams } from '@/ui';
import { useScope } from './context';
import { DetailsView } from './DetailsView';
import { DiffsView } from './DiffsView';
import { Events } from './Events';
import { ResourcesView } from './resources/ResourcesView';
import { HistoryView } from './sync/HistoryView';
import { OperationView } from './sync/OperationView';
import classes from './Views.module.css';

const views = ['diff', 'operation', 'history', 'events', 'details'];

export function Views({ tree }: { tree: Watched<unknown> }) {
  const { app } = useScope();
  const [params] = useSearchParams();
  const setParams = useSetParams();
  // Argo CD's notifications link to ?operation=true.
  const asked = params.get('view') ?? (params.get('operation') === 'true' ? 'operation' : '');
  const view = views.includes(asked) ? asked : 'tree';
  const differing = app.status?.resources?.filter((r) => r.status === 'OutOfSync').length ?? 0;
  return (
    <Tabs
      value={view}
      onChange={(next) => setParams({ view: next, operation: null }, { replace: false })}
      keepMounted={false}
      classNames={classes}
    >
      <Tabs.List>
        <Tabs.Tab value="tree">Resources</Tabs.Tab>
        <Tabs.Tab
          value="diff"
          rightSection={
            differing > 0 && (
              <Badge size="sm" variant="default">
                {differing}
              </Badge>
            )
          }
        >
          Diff
        </Tabs.Tab>
        <Tabs.Tab value="operation">Operation</Tabs.Tab>
        <Tabs.Tab value="history">History</Tabs.Tab>
        <Tabs.Tab value="events">Events</Tabs.Tab>
        <Tabs.Tab value="details">Details</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="tree">
        <ResourcesView tree={tree} list={asked === 'list'} />
      </Tabs.Panel>
      <Tabs.Panel value="diff">
        <DiffsView />
      </Tabs.Panel>
      <Tabs.Panel value="operation">
        <OperationView />
      </Tabs.Panel>
      <Tabs.Panel value="history">
        <HistoryView />
      </Tabs.Panel>
      <Tabs.Panel value="events">
        <Events />
      </Tabs.Panel>
      <Tabs.Panel value="details">
        <DetailsView />
      </Tabs.Panel>
    </Tabs>
  );
}
