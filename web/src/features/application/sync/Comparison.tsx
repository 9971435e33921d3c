import { Group, Stack, Text } from '@mantine/core';
import { Equal } from 'lucide-react';
import { useMemo } from 'react';
import { useGet } from '@/api';
import { Empty, Loaded } from '@/ui';
import { ChangeList, DiffControls, tally } from '../ChangeList';
import { useScope } from '../context';
import { deploymentChanges } from '../model/changes';

export function useComparison(from: number, to: number) {
  const { name, appNamespace } = useScope();
  const query = useGet(
    '/api/kedge/v1/applications/{name}/compare',
    { path: { name }, query: { appNamespace, from, to } },
    { staleTime: 60_000 },
  );
  return { query, changes: useMemo(() => deploymentChanges(query.data?.changes ?? []), [query.data]) };
}

/** What differs between two deployments. */
export function Comparison({ from, to }: { from: number; to: number }) {
  const { query, changes } = useComparison(from, to);
  return (
    <Loaded query={query}>
      {() =>
        changes.length === 0 ? (
          <Empty title="Their manifests are the same" icon={<Equal size={20} />} />
        ) : (
          <Stack gap="sm">
            <Group justify="space-between" gap="xs">
              <Text>
                From #{from} to #{to}: {tally(changes)}
              </Text>
              <DiffControls />
            </Group>
            <ChangeList key={`${from} ${to}`} changes={changes} unfolded />
          </Stack>
        )
      }
    </Loaded>
  );
}
