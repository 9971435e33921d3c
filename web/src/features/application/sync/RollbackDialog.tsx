import { Alert, Button, Checkbox, Group, Modal, Stack, Text } from '@mantine/core';
import { useMemo, useState } from 'react';
import { api, useAction } from '@/api';
import { GuardedButton } from '@/ui';
import { Commits } from '../Commit';
import { useAppCan, useScope } from '../context';
import { liveChanges, prunedByRollback, recreatedByRollback } from '../model/changes';
import { takesAlong } from '../model/deletion';
import { automation, busy, pinned } from '../model/sources';
import type { Deployment } from '../model/types';
import { ObjectList } from '../ObjectList';
import { useDiffs } from '../queries';
import { useFocusBack } from '../useFocusBack';
import { Comparison, useComparison } from './Comparison';
import classes from './sync.module.css';

interface Props {
  current: number;
  target: Deployment & { id: number };
  onClose: () => void;
}

export function RollbackDialog({ current, target, onClose }: Props) {
  useFocusBack();
  const { app, name, appNamespace, resources } = useScope();
  const can = useAppCan('sync');
  const [prune, setPrune] = useState(false);
  const { query, changes } = useComparison(current, target.id);
  const pruned = prunedByRollback([...resources.values()], query.data?.kept ?? []);
  const diffs = useDiffs();
  const live = useMemo(() => liveChanges(diffs.data?.items ?? []), [diffs.data]);
  const recreated = recreatedByRollback(live, changes, query.data?.kept ?? [], app.spec?.syncPolicy?.syncOptions ?? []);
  const rollback = useAction(
    () =>
      api.POST('/api/v1/applications/{name}/rollback', {
        params: { path: { name } },
        body: { appNamespace, id: target.id, prune },
      }),
    {
      success: 'Started the rollback',
      quiet: true,
      onSuccess: onClose,
    },
  );
  const prunes = prune && query.data ? pruned.length : 0;
  const deletes = prunes + recreated.length;
  return (
    <Modal
      opened
      onClose={onClose}
      title={`Roll ${name} back to #${target.id}?`}
      size={1000}
      classNames={{ body: classes.dialog }}
    >
      <Stack>
        <Commits sources={pinned(target, target)} versionId={target.id} />
        <Text c="dimmed">
          A rollback runs no hooks, and leaves the spec alone.
          {automation(app) && ' Automatic syncs then wait until the source changes, or you release the hold.'}
        </Text>
        {current === target.id && !query.error ? (
          <Text>
            This is the last deployment that succeeded. Going back to it undoes drift, and what a failed or partial sync
            has changed since.
          </Text>
        ) : (
          <Comparison from={current} to={target.id} />
        )}
        <ObjectList title="Will be deleted and created again, as Replace and Force ask" items={recreated} />
        {diffs.error && (
          <Alert color="yellow" title="Whether any resource is deleted and created again cannot be shown">
            {diffs.error.message}
          </Alert>
        )}
        <Checkbox
          label="Prune"
          description={`Deletes what #${target.id} does not have. Otherwise that stays.`}
          checked={prune}
          onChange={() => setPrune(!prune)}
        />
        {prunes > 0 && (
          <ObjectList
            title="Will be deleted, unless marked Prune=false"
            items={pruned.map((r) => ({ ...r, note: takesAlong(r) }))}
          />
        )}
        {rollback.error && <Alert color="red">{rollback.error.message}</Alert>}
      </Stack>
      <Group className={classes.footer} gap="xs" justify="end">
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <GuardedButton
          can={can}
          blocked={
            busy(app) ||
            ((query.isPending || diffs.isPending) && 'The preview is loading') ||
            (prune && !query.data && 'What Prune would delete cannot be shown')
          }
          color={deletes ? 'red' : undefined}
          loading={rollback.isPending}
          onClick={() => rollback.mutate()}
        >
          {deletes ? `Roll back and delete ${deletes}` : 'Roll back'}
        </GuardedButton>
      </Group>
    </Modal>
  );
}
