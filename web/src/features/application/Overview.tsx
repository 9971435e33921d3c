import { Anchor, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Ago, PhaseBadge } from '@/ui';
import { Commits } from './Commit';
import { useScope, useSearchLink } from './context';
import { automation, initiator, pinned } from './model/sources';
import classes from './Overview.module.css';

function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={classes.fact}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

const Small = ({ children }: { children: ReactNode }) => (
  <Text size="xs" c="dimmed" truncate>
    {children}
  </Text>
);

export function Overview() {
  const { app } = useScope();
  const link = useSearchLink();
  const { destination, project = 'default' } = app.spec ?? {};
  const sources = pinned(app.spec, app.status?.sync);
  const state = app.status?.operationState;
  const automated = automation(app);
  const cluster = destination?.name || destination?.server?.replace('https://kubernetes.default.svc', 'in-cluster');
  return (
    <dl className={classes.facts}>
      <Fact label={sources.length > 1 ? 'Revisions' : `Revision of ${sources[0]?.source.targetRevision || 'HEAD'}`}>
        <Commits sources={sources} />
      </Fact>
      <Fact label={state?.operation?.sync?.dryRun ? 'Last dry run' : 'Last sync'}>
        {state ? (
          <>
            <Group gap="xs" wrap="nowrap">
              <Link to={link({ view: 'operation' })} className={classes.operation}>
                <PhaseBadge status={state.phase} />
              </Link>
            </Group>
            <Small>
              <Ago time={state.finishedAt ?? state.startedAt} /> · {initiator(state.operation?.initiatedBy)}
            </Small>
          </>
        ) : (
          <Text c="dimmed">{app.operation ? 'About to start' : 'None yet'}</Text>
        )}
      </Fact>
      <Fact label="Destination">
        <Text truncate title={cluster}>
          {cluster}
        </Text>
        <Small>{destination?.namespace}</Small>
      </Fact>
      <Fact label="Sync policy">
        <Text>{automated ? 'Automatic' : 'Manual'}</Text>
        <Small>{[automated?.prune && 'prunes', automated?.selfHeal && 'self-heals'].filter(Boolean).join(' · ')}</Small>
      </Fact>
      <Fact label="Project">
        <Anchor component={Link} to={`/settings/projects/${encodeURIComponent(project)}`} truncate>
          {project}
        </Anchor>
      </Fact>
    </dl>
  );
}
