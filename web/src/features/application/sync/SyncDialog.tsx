import { Alert, Button, Checkbox, Group, Modal, Stack, Switch, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { api, useAction, useGet } from '@/api';
import { GuardedButton, Loading, useSetParams } from '@/ui';
import { ChangeList, tally } from '../ChangeList';
import { Commits } from '../Commit';
import { useAppCan, useScope } from '../context';
import { withRecreations, type Change } from '../model/changes';
import { optionOf, takesAlong } from '../model/deletion';
import { counted } from '../model/resources';
import { automation, busy, pinned } from '../model/sources';
import { useFocusBack } from '../useFocusBack';
import classes from './sync.module.css';
import { SyncOptions, type Options } from './SyncOptions';
import { usePreview, type Retarget } from './usePreview';

export function SyncDialog({ keys, onClose }: { keys?: string[]; onClose: () => void }) {
  useFocusBack();
  const { app, name, appNamespace, resources } = useScope();
  const setParams = useSetParams();
  const can = useAppCan('sync');
  // With no selection the sync is whole, and also takes what appears later.
  const [selection, select] = useState(keys && new Set(keys));
  const [prune, setPrune] = useState(false);
  const [dryRun, setDryRun] = useState(false);
  const [showSame, setShowSame] = useState(false);
  const [options, setOptions] = useState<Options>({
    syncOptions: app.spec?.syncPolicy?.syncOptions ?? [],
    force: false,
    hooks: true,
    revisions: [],
  });
  const [revisions] = useDebouncedValue(options.revisions, 500);
  const retarget = retargetOf(revisions, Boolean(app.spec?.sources?.length));
  const { changes, error, unchecked, renew } = usePreview(retarget);
  const windows = useGet('/api/v1/applications/{name}/syncwindows', { path: { name }, query: { appNamespace } });

  const all = withRecreations(changes ?? [], options.syncOptions, options.force);
  const isChosen = ({ key }: Change) => selection?.has(key) ?? true;
  const pruning = (change: Change) => optionOf('Prune', options.syncOptions, change.before?.metadata?.annotations);
  const prunable = (change: Change) => change.effect === 'delete' && isChosen(change) && pruning(change) !== 'false';
  const destroys = (change: Change) =>
    (prune && prunable(change)) || (change.effect === 'recreate' && isChosen(change));
  const extra = all.filter(prunable);
  const doomed = all.filter(destroys);
  const acts = all.filter((change) =>
    change.effect === 'delete' ? destroys(change) : change.effect !== 'none' && isChosen(change),
  );
  const risky = !dryRun && (prune || options.force || doomed.length > 0);
  const hooks = !selection && options.hooks && !dryRun;
  const hookNames = [...resources.values()].filter((r) => hooks && r.role === 'hook').map((r) => r.name);
  const fate = (change: Change) => {
    if (pruning(change) === 'false') return 'stays: Prune=false';
    if (!prune) return 'stays without prune';
    return [
      takesAlong(change, change.before?.metadata?.finalizers ?? []),
      pruning(change) === 'confirm' && 'once approved',
    ]
      .filter(Boolean)
      .join(', ');
  };
  const same = all.filter((change) => change.effect === 'none');
  const listed = all.filter((change) => showSame || change.effect !== 'none' || keys?.includes(change.key));
  const chosen =
    selection && [...selection].flatMap((key) => all.find((change) => change.key === key) ?? resources.get(key) ?? []);
  const toggle = ({ key }: Change) => {
    const next = new Set(selection ?? all.map((change) => change.key));
    if (!next.delete(key)) next.add(key);
    select(all.every((change) => next.has(change.key)) ? undefined : next);
  };

  const sync = useAction(
    async () => {
      if (risky) {
        const seen = new Set(doomed.map((change) => change.key));
        const now = withRecreations(await renew(), options.syncOptions, options.force);
        if (now.some((change) => destroys(change) && !seen.has(change.key))) {
          throw new Error('It would now delete more than was shown, so nothing was synced. Look at the list again.');
        }
      }
      await api.POST('/api/v1/applications/{name}/sync', {
        params: { path: { name } },
        body: {
          appNamespace,
          prune,
          dryRun,
          ...retarget,
          resources: chosen?.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name })),
          syncOptions: { items: options.syncOptions },
          strategy: { [options.hooks ? 'hook' : 'apply']: { force: options.force } },
        },
      });
    },
    {
      success: dryRun ? 'Started a dry run' : 'Started the sync',
      quiet: true,
      onSuccess() {
        onClose();
        if (dryRun) setParams({ view: 'operation' }, { replace: false });
      },
    },
  );
  const blocked =
    busy(app) ||
    (windows.data?.canSync === false && 'A sync window of the project is shut') ||
    (chosen?.length === 0 && 'Select at least one resource') ||
    (retarget && automation(app) && !dryRun && 'An automatic sync would undo another revision: roll back instead') ||
    (risky && error && 'What Prune or Force would delete cannot be shown') ||
    (((!changes && !error) || revisions !== options.revisions) && 'The preview is loading');
  const deletes = !dryRun && doomed.length > 0;

  return (
    <Modal opened onClose={onClose} title={`Sync ${name}`} size={880} classNames={{ body: classes.dialog }}>
      <Stack>
        {!retarget && <Commits sources={pinned(app.spec, app.status?.sync)} />}
        {unchecked && (
          <Alert color="yellow">The source could not be checked for newer commits, which a sync would take.</Alert>
        )}
        {error ? (
          <Alert color="red" title="What would change cannot be shown">
            {error.message}
          </Alert>
        ) : !changes ? (
          <Loading />
        ) : (
          <Stack gap="xs">
            <Group justify="space-between" gap="xs">
              <Checkbox
                ml={13}
                size="xs"
                checked={!selection}
                indeterminate={Boolean(chosen?.length)}
                onChange={() => select(selection ? undefined : new Set())}
                label={
                  chosen ? `${chosen.length} of ${counted(all.length, 'resource')}, with no hooks` : 'All resources'
                }
                styles={{ label: { fontSize: 'var(--mantine-font-size-sm)' } }}
              />
              {same.length > 0 && (
                <Switch
                  size="xs"
                  label={`Show ${same.length} unchanged`}
                  checked={showSame}
                  onChange={() => setShowSame(!showSame)}
                />
              )}
            </Group>
            {listed.length > 0 && (
              <ChangeList
                changes={listed}
                before={(change) => (
                  <Checkbox
                    size="xs"
                    aria-label={`Select ${change.kind ?? ''} ${change.name ?? ''}`}
                    checked={isChosen(change)}
                    onChange={() => toggle(change)}
                  />
                )}
                after={(change) =>
                  change.effect === 'delete' &&
                  fate(change) && (
                    <Text size="xs" c="dimmed">
                      {fate(change)}
                    </Text>
                  )
                }
              />
            )}
          </Stack>
        )}
        {hookNames.length > 0 && (
          <Text c="dimmed" lineClamp={2}>
            Hooks run too, as these did before: {hookNames.join(', ')}
          </Text>
        )}
        <Group gap="0.75rem 2rem" align="start">
          <Checkbox
            label="Prune"
            description={
              extra.length > 0
                ? `Deletes ${counted(extra.length, 'resource')} that the source no longer has`
                : 'Deletes what the source no longer has'
            }
            checked={prune}
            onChange={() => setPrune(!prune)}
          />
          <Checkbox
            label="Dry run"
            description="The cluster checks it, and changes nothing"
            checked={dryRun}
            onChange={() => setDryRun(!dryRun)}
          />
        </Group>
        <SyncOptions value={options} onChange={setOptions} />
        {sync.error && <Alert color="red">{sync.error.message}</Alert>}
      </Stack>
      <Group className={classes.footer} gap="xs" justify="end">
        <Text fw={500} mr="auto" role="status">
          {changes && (tally(acts) || `No resource will change${hooks ? ', but any hooks will run' : ''}`)}
        </Text>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <GuardedButton
          can={can}
          blocked={blocked}
          color={deletes ? 'red' : undefined}
          loading={sync.isPending}
          onClick={() => sync.mutate()}
        >
          {dryRun ? 'Start the dry run' : deletes ? `Sync and delete ${doomed.length}` : 'Sync'}
        </GuardedButton>
      </Group>
    </Modal>
  );
}

function retargetOf(typed: (string | undefined)[], plural: boolean): Retarget | undefined {
  const given = typed.flatMap((revision, i) =>
    revision?.trim() ? [{ revision: revision.trim(), position: i + 1 }] : [],
  );
  if (!plural) return given[0] && { revision: given[0].revision };
  return given.length > 0
    ? { revisions: given.map(({ revision }) => revision), sourcePositions: given.map(({ position }) => position) }
    : undefined;
}
