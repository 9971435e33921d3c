import { Checkbox, Table } from '@mantine/core';
import { memo } from 'react';
import { Ago, HealthBadge, Panel, SyncBadge } from '@/ui';
import classes from './applications.module.css';
import { idOf } from './listing';
import { Cause, Choose, Flag, Name, sourceOf, type ItemProps, type ViewProps } from './parts';

export function Rows({ apps, selected, onSelect }: ViewProps) {
  const count = apps.filter((app) => selected.has(idOf(app))).length;
  const all = count === apps.length;
  return (
    <Panel flush>
      <Table className={classes.table} layout="fixed" highlightOnHover aria-label="Applications">
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={32}>
              <Checkbox
                size="xs"
                aria-label="Select this page"
                checked={all}
                indeterminate={count > 0 && !all}
                onChange={() => onSelect(apps, !all)}
              />
            </Table.Th>
            <Table.Th>Name</Table.Th>
            <Table.Th w={124}>Health</Table.Th>
            <Table.Th w={116} visibleFrom="xs">
              Sync
            </Table.Th>
            <Table.Th w="10%" visibleFrom="lg">
              Project
            </Table.Th>
            <Table.Th w="12%" visibleFrom="sm">
              Destination
            </Table.Th>
            <Table.Th w="18%" visibleFrom="lg">
              Source
            </Table.Th>
            <Table.Th w={132} visibleFrom="sm">
              Last sync
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {apps.map((app) => (
            <Row key={idOf(app)} app={app} checked={selected.has(idOf(app))} onSelect={onSelect} />
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}

// Plain cells, since Mantine's cost too much by the hundred.
const Row = memo(function Row(props: ItemProps) {
  const { app, checked } = props;
  const source = sourceOf(app);
  return (
    <Table.Tr data-selected={checked || undefined}>
      <td>
        <Choose {...props} />
      </td>
      <td>
        <Name app={app} /> <Flag app={app} />
        <Cause app={app} />
      </td>
      <td>
        <HealthBadge status={app.health} />
        <div className={classes.narrowSync}>
          <SyncBadge status={app.sync} />
        </div>
      </td>
      <td className="mantine-visible-from-xs">
        <SyncBadge status={app.sync} />
      </td>
      <td className="mantine-visible-from-lg" title={app.project}>
        <div className={classes.line}>{app.project}</div>
      </td>
      <td className="mantine-visible-from-sm" title={`${app.cluster} ${app.namespace ?? ''}`}>
        <div className={classes.line}>{app.cluster}</div>
        <div className={classes.minor}>{app.namespace}</div>
      </td>
      <td className="mantine-visible-from-lg" title={source.title}>
        <div className={classes.line}>{source.what}</div>
        <div className={classes.minor}>{source.revision}</div>
      </td>
      <td className="mantine-visible-from-sm">
        <div className={classes.line}>{app.operationStartedAt ? <Ago time={app.operationStartedAt} /> : 'never'}</div>
        <div className={classes.minor}>{app.automated ? 'automatic' : 'manual'}</div>
      </td>
    </Table.Tr>
  );
});
