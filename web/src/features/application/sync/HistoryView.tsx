import { Button, Group, Modal, NativeSelect, Stack, Text } from '@mantine/core';
import { History } from 'lucide-react';
import { useState } from 'react';
import { Ago, Empty, GuardedButton, Panel, shortRevision, useParam, useSetParams } from '@/ui';
import { Commits } from '../Commit';
import { useAppCan, useScope } from '../context';
import { busy, initiator, pinned } from '../model/sources';
import type { Deployment } from '../model/types';
import { Comparison } from './Comparison';
import { RollbackDialog } from './RollbackDialog';
import classes from './sync.module.css';

export function HistoryView() {
  const { app } = useScope();
  const can = useAppCan('sync');
  const setParams = useSetParams();
  const [target, setTarget] = useState<Deployment & { id: number }>();
  const history = (app.status?.history ?? []).map((entry) => ({ ...entry, id: entry.id ?? 0 })).reverse();
  const [from] = useParam('from');
  const [to] = useParam('to');
  const [older, newer] = [from, to].map((id) => history.find((entry) => String(entry.id) === id));
  const [latest] = history;
  if (!latest)
    return (
      <Empty title="No deployment yet" icon={<History size={20} />}>
        Each whole sync that succeeds is kept here, to compare and to roll back to.
      </Empty>
    );

  const choices = history.map((entry) => ({
    value: String(entry.id),
    label: `#${entry.id} ${pinned(entry, entry)
      .map(({ revision = '' }) => shortRevision(revision))
      .join(', ')}`,
  }));
  return (
    <>
      <Panel flush>
        <ol className={classes.history} aria-label="Deployments">
          {history.map((entry, i) => {
            const before = history[i + 1];
            return (
              <li key={entry.id}>
                <div>
                  <Text fw={600}>#{entry.id}</Text>
                  {entry === latest && (
                    <Text size="xs" c="var(--k-accent)">
                      Latest
                    </Text>
                  )}
                </div>
                <Stack gap={4} miw={0}>
                  <Commits sources={pinned(entry, entry)} versionId={entry.id} />
                </Stack>
                <div className={classes.when}>
                  <Text>
                    Deployed <Ago time={entry.deployedAt} />
                  </Text>
                  <Text size="xs" c="dimmed" truncate>
                    by {initiator(entry.initiatedBy)}
                  </Text>
                </div>
                <Group gap="xs" className={classes.choices}>
                  {before && (
                    <Button
                      size="xs"
                      variant="default"
                      aria-label={`Changes in #${entry.id}`}
                      onClick={() => setParams({ from: String(before.id), to: String(entry.id) }, { replace: false })}
                    >
                      Changes
                    </Button>
                  )}

                  <GuardedButton
                    size="xs"
                    w={80}
                    px={0}
                    variant="default"
                    aria-label={`Roll back to #${entry.id}`}
                    can={can}
                    blocked={busy(app)}
                    onClick={() => setTarget(entry)}
                  >
                    Roll back
                  </GuardedButton>
                </Group>
              </li>
            );
          })}
        </ol>
      </Panel>
      {older && newer && (
        <Modal opened onClose={() => setParams({ from: null, to: null })} title="Compare deployments" size={1100}>
          <Group gap="xs" mb="md">
            <NativeSelect
              label="From"
              data={choices}
              value={from}
              onChange={(event) => setParams({ from: event.currentTarget.value })}
            />
            <NativeSelect
              label="To"
              data={choices}
              value={to}
              onChange={(event) => setParams({ to: event.currentTarget.value })}
            />
          </Group>
          <Comparison from={older.id} to={newer.id} />
        </Modal>
      )}
      {target && <RollbackDialog current={latest.id} target={target} onClose={() => setTarget(undefined)} />}
    </>
  );
}
