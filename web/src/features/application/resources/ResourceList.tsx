import { Anchor, Button, Checkbox, Group, Table, Text, UnstyledButton } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Ago, GuardedButton, HealthBadge, Panel, SyncBadge, useParam } from '@/ui';
import { drawerOf, useAppCan, useScope, useSearchLink } from '../context';
import { KindIcon } from '../KindIcon';
import { counted, isSyncable, remark, severity, type Resource } from '../model/resources';
import { busy } from '../model/sources';
import classes from './tree.module.css';
import { useVisibleRows } from './useVisibleRows';

const rowHeight = 44;
const collator = new Intl.Collator('en', { numeric: true });
const orders: Record<string, (a: Resource, b: Resource) => number> = {
  name: (a, b) => collator.compare(a.name, b.name),
  kind: (a, b) => collator.compare(a.kind, b.kind),
  namespace: (a, b) => collator.compare(a.namespace, b.namespace),
  status: (a, b) => severity(b) - severity(a),
  created: (a, b) => collator.compare(b.createdAt ?? '', a.createdAt ?? ''),
};

export function ResourceList({ found }: { found: Resource[] }) {
  const { app, openSync } = useScope();
  const link = useSearchLink();
  const can = useAppCan('sync');
  const wide = useMediaQuery('(min-width: 75em)', true, { getInitialValueInEffect: false });
  const [sort, setSort] = useParam('sort');
  const [, reversed, column = 'status'] = /^(-?)(name|kind|namespace|status|created)$/.exec(sort) ?? [];
  const rows = useMemo(
    () =>
      found.toSorted(
        (a, b) =>
          (orders[column]?.(a, b) ?? 0) * (reversed ? -1 : 1) ||
          collator.compare(a.kind, b.kind) ||
          collator.compare(a.name, b.name),
      ),
    [found, column, reversed],
  );
  const { ref, from, to, above, below } = useVisibleRows<HTMLTableSectionElement>(rows.length, rowHeight);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const syncable = rows.filter(isSyncable).map((r) => r.key);
  const chosen = syncable.filter((key) => ticked.has(key));

  const heading = (name: string, label: ReactNode, width?: number | string) => (
    <Table.Th w={width} aria-sort={name === column ? (reversed ? 'descending' : 'ascending') : undefined}>
      <UnstyledButton onClick={() => setSort(name === column && !reversed ? `-${name}` : name)}>
        {label}
        {name === column && (reversed ? <ArrowUp size={12} /> : <ArrowDown size={12} />)}
      </UnstyledButton>
    </Table.Th>
  );
  return (
    <>
      <Panel flush>
        <Table highlightOnHover className={classes.list} aria-label="Resources" aria-rowcount={rows.length + 1}>
          <Table.Thead>
            <Table.Tr aria-rowindex={1}>
              <Table.Th w={32}>
                <Checkbox
                  size="xs"
                  aria-label="Select all"
                  checked={chosen.length > 0 && chosen.length === syncable.length}
                  indeterminate={chosen.length > 0 && chosen.length < syncable.length}
                  onChange={() => setTicked(new Set(chosen.length > 0 ? [] : syncable))}
                />
              </Table.Th>
              {heading('name', 'Name')}
              {heading('kind', 'Kind', wide ? '16%' : '30%')}
              {wide && heading('namespace', 'Namespace', '13%')}
              {heading('status', 'Status', wide ? 235 : 72)}
              {wide && <Table.Th w="15%">Notes</Table.Th>}
              {wide && heading('created', 'Created', 130)}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody ref={ref}>
            {above > 0 && <tr aria-hidden style={{ height: above }} />}
            {rows.slice(from, to).map((r, i) => (
              <Table.Tr key={r.key} h={rowHeight} aria-rowindex={from + i + 2}>
                <Table.Td>
                  {isSyncable(r) && (
                    <Checkbox
                      size="xs"
                      aria-label={`Select ${r.kind} ${r.name}`}
                      checked={ticked.has(r.key)}
                      onChange={() =>
                        setTicked(
                          new Set(ticked.has(r.key) ? chosen.filter((key) => key !== r.key) : [...chosen, r.key]),
                        )
                      }
                    />
                  )}
                </Table.Td>
                <Table.Td title={r.name}>
                  <Anchor component={Link} to={link(drawerOf(r.key))} preventScrollReset fw={500}>
                    {r.name}
                  </Anchor>
                </Table.Td>
                <Table.Td title={r.kind}>
                  <Group gap={6} wrap="nowrap">
                    {wide && <KindIcon kind={r.kind} />}
                    <Text truncate>{r.kind}</Text>
                  </Group>
                </Table.Td>
                {wide && <Table.Td>{r.namespace}</Table.Td>}
                <Table.Td title={r.message}>
                  <Group gap={6} wrap="nowrap">
                    {r.health && <HealthBadge status={r.health} iconOnly={!wide} />}
                    {r.sync && <SyncBadge status={r.sync} iconOnly={!wide} />}
                  </Group>
                </Table.Td>
                {wide && (
                  <Table.Td c="dimmed" title={remark(r)}>
                    {remark(r)}
                  </Table.Td>
                )}
                {wide && (
                  <Table.Td c="dimmed">
                    <Ago time={r.createdAt} />
                  </Table.Td>
                )}
              </Table.Tr>
            ))}
            {below > 0 && <tr aria-hidden style={{ height: below }} />}
          </Table.Tbody>
        </Table>
      </Panel>
      {chosen.length > 0 && (
        <Group pos="sticky" bottom={16} gap="xs" justify="center">
          <GuardedButton can={can} blocked={busy(app)} onClick={() => openSync(chosen)}>
            Sync {counted(chosen.length, 'resource')}
          </GuardedButton>
          <Button variant="default" onClick={() => setTicked(new Set())}>
            Clear the selection
          </Button>
        </Group>
      )}
    </>
  );
}
