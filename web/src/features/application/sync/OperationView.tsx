import { Anchor, Badge, Button, Group, Stack, Text, Title } from '@mantine/core';
import { CircleMinus, History } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Link } from 'react-router';
import { Ago, Empty, Facts, lookOf, Panel, PhaseBadge, Revision } from '@/ui';
import { drawerOf, useScope, useSearchLink } from '../context';
import { counted } from '../model/resources';
import { initiator, pinned } from '../model/sources';
import { duration, isActive, timeline, type Progress, type Step } from '../model/timeline';
import classes from './sync.module.css';

const looks: Record<Progress, [label: string, like?: string]> = {
  done: ['Done', 'Succeeded'],
  failed: ['Failed', 'Failed'],
  running: ['Waiting', 'Running'],
  stopped: ['Applied, but not yet healthy', 'Terminating'],
  pending: ['Not begun', 'Pending'],
  skipped: ['Skipped'],
};
const shownAtFirst = 8;

function Mark({ progress, size }: { progress: Progress; size: number }) {
  const [label, like] = looks[progress];
  const { tone, Icon } = like ? lookOf(like) : { tone: 'calm', Icon: CircleMinus };
  return (
    <Icon size={size} color={`var(--k-${tone})`} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}

export function OperationView() {
  const { app } = useScope();
  const state = app.status?.operationState;
  const phases = useMemo(() => timeline(app), [app]);
  if (!state) {
    return app.operation ? (
      <Empty title="The sync is about to start" />
    ) : (
      <Empty title="No sync yet" icon={<History size={20} />}>
        A sync's phases, waves and hooks appear here as it runs.
      </Empty>
    );
  }
  const request = state.operation?.sync;
  const revisions = pinned(state.syncResult, state.syncResult).map(({ revision }, i) => (
    <Revision key={i} value={revision} />
  ));
  const traits = [
    request?.prune && 'prune',
    request?.resources?.length && `only ${counted(request.resources.length, 'resource')}`,
    request?.syncStrategy?.apply && 'no hooks',
    ...(request?.syncOptions ?? []),
  ];
  return (
    <div className={classes.operation}>
      <Panel title={request?.dryRun ? 'Dry run' : 'Sync'} actions={<PhaseBadge status={state.phase} />}>
        <Text mb="md" className={classes.message}>
          {state.message}
        </Text>
        <Facts
          items={[
            ['Revision', revisions.length > 0 && <Group gap={4}>{revisions}</Group>],
            ['Started by', initiator(state.operation?.initiatedBy)],
            ['Started', <Ago time={state.startedAt} />],
            ['Took', !isActive(state) && duration(state.startedAt, state.finishedAt)],
            ['Retries', state.retryCount || ''],
            ['Options', traits.filter(Boolean).join(', ')],
            ...(state.operation?.info ?? []).map(({ name = '', value }): [string, string | undefined] => [name, value]),
          ]}
        />
      </Panel>
      <Panel>
        {phases.length === 0 && <Empty title="It has touched no resource" />}
        <Stack gap="xs">
          {phases.map(({ name, steps }) => (
            <div key={name}>
              <Title order={3} mb="xs">
                {name}
              </Title>
              <ol className={classes.steps} aria-label={name}>
                {steps.map((step, i) => (
                  <StepView key={`${step.title} ${i}`} step={step} />
                ))}
              </ol>
            </div>
          ))}
        </Stack>
      </Panel>
    </div>
  );
}

function StepView({ step: { title, progress, tasks } }: { step: Step }) {
  const { resources } = useScope();
  const link = useSearchLink();
  const [shown, setShown] = useState(shownAtFirst);
  return (
    <li>
      <Mark progress={progress} size={20} />
      <Text fw={500}>
        {title}{' '}
        <Text span c="dimmed" fw={400}>
          · {tasks.filter((task) => task.progress === 'done').length} of {tasks.length} done
        </Text>
      </Text>
      <ul className={classes.tasks}>
        {tasks.slice(0, shown).map((task) => (
          <li key={task.key}>
            <Mark progress={task.progress} size={14} />
            <Group gap="0 5px">
              <Text span c="dimmed">
                {task.kind}{' '}
              </Text>
              {resources.has(task.key) ? (
                <Anchor component={Link} to={link(drawerOf(task.key))} preventScrollReset>
                  {task.name}
                </Anchor>
              ) : (
                task.name
              )}
              {task.hook && (
                <Badge ml={4} size="sm">
                  hook
                </Badge>
              )}
            </Group>
            <Text size="xs" c={task.progress === 'failed' ? 'var(--k-bad)' : 'dimmed'} className={classes.message}>
              {task.message}
            </Text>
          </li>
        ))}
      </ul>
      {tasks.length > shown && (
        <Button variant="subtle" size="compact-xs" onClick={() => setShown(shown + 200)}>
          Show more of the other {tasks.length - shown}
        </Button>
      )}
    </li>
  );
}
