import { Anchor, Group, Progress, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { Link } from 'react-router';
import { appPath, Panel, PhaseBadge } from '@/ui';
import { joined } from '@/ui/List';
import { type AppSet, stepsOf } from './model';

const named = 5;

/** The steps of a rolling sync, and what each still waits for. */
export function Rollout({ set }: { set: AppSet }) {
  const steps = stepsOf(set);
  if (steps.length === 0) return null;
  return (
    <Panel title="Rollout">
      <SimpleGrid cols={{ base: 1, sm: Math.min(steps.length, 2), lg: Math.min(steps.length, 4) }} spacing="lg">
        {steps.map(({ picks, maxUpdate, members }, i) => {
          const open = members.filter(({ status }) => status !== 'Healthy');
          const done = members.length - open.length;
          return (
            <Stack key={i} gap={6} role="group" aria-label={`Step ${i + 1}`} style={{ overflowWrap: 'anywhere' }}>
              <Group justify="space-between">
                <Title order={3}>Step {i + 1}</Title>
                <Text size="xs" c="dimmed">
                  {members.length > 0 ? `${done} of ${members.length} done` : 'No Applications'}
                </Text>
              </Group>
              <Progress
                aria-label={`Step ${i + 1}`}
                size="sm"
                value={(100 * done) / (members.length || 1)}
                color={open.length > 0 ? 'var(--k-busy)' : 'var(--k-good)'}
              />
              <Text size="xs" c="dimmed">
                {joined(
                  picks || 'All that are left',
                  maxUpdate !== undefined && (String(maxUpdate) === '0' ? 'synced by hand' : `${maxUpdate} at a time`),
                )}
              </Text>
              {open.slice(0, named).map(({ application, status, message }) => (
                <div key={application}>
                  <Group justify="space-between" gap="xs" wrap="nowrap">
                    <Anchor component={Link} to={appPath(set.metadata?.namespace, application)}>
                      {application}
                    </Anchor>
                    <PhaseBadge status={status} />
                  </Group>
                  <Text size="xs" c="dimmed">
                    {message}
                  </Text>
                </div>
              ))}
              {open.length > named && (
                <Text size="xs" c="dimmed">
                  And {open.length - named} more.
                </Text>
              )}
            </Stack>
          );
        })}
      </SimpleGrid>
    </Panel>
  );
}
