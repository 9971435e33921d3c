import { Alert, Anchor, Group, Spoiler, Text, Title } from '@mantine/core';
import { CircleX, TriangleAlert } from 'lucide-react';
import { useId } from 'react';
import { Link } from 'react-router';
import { useGet } from '@/api';
import { appPath, Failure, HealthBadge, SyncBadge } from '@/ui';
import classes from './Causes.module.css';
import { drawerOf, useFresh, useScope, useSearchLink } from './context';
import { isApplication, keyOf } from './model/resources';
import { Remedies } from './Remedies';

const headings: Record<string, string> = {
  Approval: 'Deletions wait for approval',
  Deleting: 'It is being deleted',
  Dependency: 'It waits for a dependency',
  Error: 'It cannot be compared',
  Held: 'A rollback holds it',
  Hook: 'The sync waits for a hook',
  OutOfSync: 'Why it is out of sync',
  Suspended: 'It is suspended',
  SyncFailed: 'Why the sync failed',
  Syncing: 'It is syncing',
  Unreconciled: 'It has not been compared yet',
  Waiting: 'The sync is held',
  Wave: 'The sync waits for a wave',
};

const sentence = (text = '') => text.replace(/^(it|its|the) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));

function Message({ text }: { text?: string }) {
  return (
    <Spoiler maxHeight={132} showLabel="Show all" hideLabel="Show less" className={classes.message}>
      {sentence(text)}
    </Spoiler>
  );
}

/** The chain from the Application down to the cause, and the conditions that it does not mention. */
export function Causes() {
  const { app, name, appNamespace } = useScope();
  const link = useSearchLink();
  const heading = useId();
  const { sync, health, conditions = [] } = app.status ?? {};
  const well =
    sync?.status === 'Synced' && health?.status === 'Healthy' && !app.operation && !app.metadata?.deletionTimestamp;
  const enabled =
    !well || conditions.length > 0 || 'argocd.argoproj.io/skip-reconcile' in (app.metadata?.annotations ?? {});
  // The cause may lie in another Application, whose changes this page does not hear of.
  const explained = useFresh(
    useGet(
      '/api/kedge/v1/applications/{name}/explain',
      { path: { name }, query: { appNamespace } },
      { enabled, refetchInterval: 3000 },
    ),
    app.metadata?.resourceVersion,
  );
  const steps = (enabled && explained.data?.steps) || [];
  const [first] = steps;
  const chain = steps.map((step, i) => {
    // An Application with no sync status is a mere object: missing, hidden from this user, or in another cluster.
    const owner = steps.slice(0, i + 1).findLast((one) => isApplication(one) && one.sync) ?? step;
    const path = appPath(owner.namespace ?? '', owner.name ?? '');
    const to =
      owner === step
        ? path
        : owner === first
          ? link(drawerOf(keyOf(step)))
          : `${path}?${new URLSearchParams({ node: keyOf(step) }).toString()}`;
    return { ...step, to };
  });
  const bad = steps.some(
    (step) => step.health === 'Degraded' || step.reason === 'Error' || step.reason === 'SyncFailed',
  );
  const tone = bad
    ? 'bad'
    : ['Health', 'Wave', 'Hook', 'Syncing', 'Deleting', 'Unreconciled'].includes(first?.reason ?? '')
      ? 'busy'
      : 'warn';

  return (
    <>
      {enabled && explained.error && !first && (
        <Failure error={explained.error} retry={() => void explained.refetch()} />
      )}
      {first && (
        <section className={classes.causes} data-tone={tone} aria-labelledby={heading}>
          <Group justify="space-between" gap="xs">
            <Title order={2} id={heading}>
              {headings[first.reason ?? ''] ?? `Why it is ${first.health ?? 'not healthy'}`}
            </Title>
            <Remedies reason={first.reason} message={first.message} cause={chain.slice(1).at(-1)} />
          </Group>
          <ol className={classes.chain} aria-label="Causes">
            {chain.map((step, i) => (
              <li key={keyOf(step)}>
                <span className={classes.mark}>
                  {step.health === 'Healthy' && step.sync ? (
                    <SyncBadge status={step.sync} iconOnly />
                  ) : (
                    <HealthBadge status={step.health} iconOnly />
                  )}
                </span>
                <span className={classes.object}>
                  <Text span c="dimmed">
                    {step.kind}{' '}
                  </Text>
                  {i === 0 ? (
                    <Text span fw={500}>
                      {step.name}
                    </Text>
                  ) : (
                    <Anchor component={Link} to={step.to} fw={500}>
                      {step.name}
                    </Anchor>
                  )}
                </span>
                <Message text={step.message} />
              </li>
            ))}
          </ol>
        </section>
      )}
      {conditions
        .filter(({ message = '' }) => !explained.isLoading && !first?.message?.includes(message))
        .map(({ type = '', message }, i) => (
          <Alert
            key={i}
            title={type}
            color={type.endsWith('Error') ? 'red' : 'yellow'}
            icon={type.endsWith('Error') ? <CircleX size={16} /> : <TriangleAlert size={16} />}
          >
            <Message text={message} />
            {type === 'RollbackHoldWarning' && <Remedies reason="Held" />}
          </Alert>
        ))}
    </>
  );
}
