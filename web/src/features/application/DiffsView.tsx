import { Group, Stack, Text } from '@mantine/core';
import { CircleCheck } from 'lucide-react';
import { useMemo } from 'react';
import { Empty, GuardedButton, Loaded } from '@/ui';
import { ChangeList, DiffControls, tally } from './ChangeList';
import { useAppCan, useScope } from './context';
import { liveChanges } from './model/changes';
import { busy } from './model/sources';
import { useDiffs } from './queries';

export function DiffsView() {
  const { app, openSync } = useScope();
  const can = useAppCan('sync');
  const diffs = useDiffs();
  const changes = useMemo(() => liveChanges(diffs.data?.items?.filter((diff) => diff.modified) ?? []), [diffs.data]);
  return (
    <Loaded query={diffs}>
      {() =>
        changes.length === 0 ? (
          <Empty title="The cluster matches the source" icon={<CircleCheck size={20} />}>
            A sync would change no resource.
          </Empty>
        ) : (
          <Stack gap="sm">
            <Group justify="space-between">
              <Text>From live to desired: {tally(changes)}</Text>
              <DiffControls />
            </Group>
            <ChangeList
              changes={changes}
              unfolded
              after={({ key, name }) => (
                <GuardedButton
                  size="xs"
                  variant="default"
                  can={can}
                  blocked={busy(app)}
                  aria-label={`Sync ${name ?? ''}`}
                  onClick={() => {
                    openSync([key]);
                  }}
                >
                  Sync
                </GuardedButton>
              )}
            />
          </Stack>
        )
      }
    </Loaded>
  );
}
