import { Button, Center, Loader, Stack, Text } from '@mantine/core';
import { Inbox, Lock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError, isTransient, messageOf } from '@/api';
import classes from './ui.module.css';

export function Loading() {
  return (
    <Center className={classes.loading} py={64} role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

export function Empty({ title, icon, children }: { title: string; icon?: ReactNode; children?: ReactNode }) {
  return (
    <Stack align="center" ta="center" gap="xs" px="md" py={48}>
      <div className={classes.emblem}>{icon ?? <Inbox size={20} />}</div>
      <Text size="md" fw={600}>
        {title}
      </Text>
      {children && (
        <Text component="div" c="dimmed" maw="min(100%, 36rem)" style={{ overflowWrap: 'anywhere' }}>
          {children}
        </Text>
      )}
    </Stack>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }) {
  // The server answers alike for what is forbidden and what is absent.
  const refused = error instanceof ApiError && error.status === 403;
  return (
    <div role="alert">
      <Empty
        title={refused ? 'This does not exist, or you may not see it' : 'This could not be loaded'}
        icon={refused ? <Lock size={20} /> : <TriangleAlert size={20} color="var(--k-bad)" />}
      >
        <Text style={{ whiteSpace: 'pre-wrap' }}>{messageOf(error)}</Text>
        {retry && (
          <Button mt="md" variant="default" onClick={() => void retry()}>
            Try again
          </Button>
        )}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Shows a query or a watch. What was loaded stays while the server is away. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>) {
  if (error && (data === undefined || !isTransient(error))) return <Failure error={error} retry={refetch} />;
  return data === undefined ? <Loading /> : children(data);
}
