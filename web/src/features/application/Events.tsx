import { Group, Stack, Text } from '@mantine/core';
import { BellOff, Info, TriangleAlert } from 'lucide-react';
import { useGet, type Schema } from '@/api';
import { Ago, Empty, Loaded, Panel } from '@/ui';
import { useScope } from './context';
import type { Resource } from './model/resources';

const lastSeen = (event: Schema<'eventsEvent'>) =>
  event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp ?? '';

/** The events of an object or, with none, of the Application, newest first. */
export function Events({ of }: { of?: Resource }) {
  const { name, appNamespace } = useScope();
  const query = { appNamespace, resourceUID: of?.uid, resourceNamespace: of?.namespace, resourceName: of?.name };
  const events = useGet('/api/v1/applications/{name}/events', { path: { name }, query }, { refetchInterval: 5000 });
  return (
    <Loaded query={events}>
      {({ items }) =>
        items?.length ? (
          <Panel>
            <Stack component="ul" aria-label="Events" gap="sm" m={0} p={0}>
              {items
                .toReversed()
                .sort((a, b) => Date.parse(lastSeen(b)) - Date.parse(lastSeen(a)))
                .map((event) => {
                  const count = event.series?.count ?? event.count ?? 1;
                  return (
                    <Group component="li" key={event.metadata?.uid} gap="sm" wrap="nowrap" align="flex-start">
                      <Text c={event.type === 'Warning' ? 'var(--k-warn)' : 'dimmed'} display="flex" mt={3}>
                        {event.type === 'Warning' ? (
                          <TriangleAlert size={16} role="img" aria-label="Warning" />
                        ) : (
                          <Info size={16} aria-hidden />
                        )}
                      </Text>
                      <div>
                        <Text fw={500}>
                          {event.reason}{' '}
                          <Text span size="xs" c="dimmed" fw={400} ml={4}>
                            <Ago time={lastSeen(event)} />
                            {count > 1 && ` · ${count} times`}
                          </Text>
                        </Text>
                        <Text style={{ overflowWrap: 'anywhere' }}>{event.message}</Text>
                      </div>
                    </Group>
                  );
                })}
            </Stack>
          </Panel>
        ) : (
          <Empty title="No recent events" icon={<BellOff size={20} />}>
            By default, Kubernetes keeps an event for an hour.
          </Empty>
        )
      }
    </Loaded>
  );
}
