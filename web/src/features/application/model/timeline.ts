import { keyOf, type Ref } from './resources';
import type { Application, OperationState, ResourceResult, ResourceStatus } from './types';

/** stopped was applied, but the operation ended before it was healthy. */
export type Progress = 'failed' | 'running' | 'stopped' | 'pending' | 'done' | 'skipped';

export interface Task extends Ref {
  key: string;
  progress: Progress;
  hook: boolean;
  message: string;
}

export interface Step {
  title: string;
  progress: Progress;
  tasks: Task[];
}

export interface Phase {
  name: string;
  steps: Step[];
}

const phases = ['PreSync', 'Sync', 'PostSync', 'SyncFail'];
const urgency: Progress[] = ['failed', 'running', 'stopped', 'pending', 'done', 'skipped'];

export const isActive = (state: OperationState | undefined) =>
  state?.phase === 'Running' || state?.phase === 'Terminating';

function progressOf(result: ResourceResult, active: boolean): Progress {
  if (result.status === 'SyncFailed' || result.hookPhase === 'Failed' || result.hookPhase === 'Error') return 'failed';
  if (result.status === 'PruneSkipped') return 'skipped';
  if (result.hookPhase === 'Running' || result.hookPhase === 'Terminating') return active ? 'running' : 'stopped';
  return 'done';
}

/** The objects that an operation has yet to reach, or never did. */
function unreached(app: Application, state: OperationState): ResourceStatus[] {
  const revisions = (of?: { revision?: string; revisions?: string[] }) =>
    [of?.revision ?? '', ...(of?.revisions ?? [])].join();
  // The status lists the objects of the head, which says nothing about a sync to another revision.
  if (state.phase === 'Succeeded' || revisions(state.syncResult) !== revisions(app.status?.sync)) return [];
  const request = state.operation?.sync;
  const results = state.syncResult?.resources ?? [];
  const begun = new Set(results.map(keyOf));
  const applied = new Set(
    results
      .filter(
        (r) => r.status === 'Synced' && !r.hookType && r.kind !== 'Namespace' && r.kind !== 'CustomResourceDefinition',
      )
      .map(keyOf),
  );
  const selected = new Set(request?.resources?.map(keyOf));
  const resources = (app.status?.resources ?? []).filter((r) => !r.hook);
  // A very large sync stores only some results, so an earlier wave is done whatever they lack.
  const reached = resources.reduce(
    (wave, r) => (applied.has(keyOf(r)) ? Math.max(wave, r.syncWave ?? 0) : wave),
    -Infinity,
  );
  return resources.filter(
    (r) =>
      !begun.has(keyOf(r)) &&
      (r.requiresPruning ? request?.prune : (r.syncWave ?? 0) >= reached) &&
      (selected.size === 0 || selected.has(keyOf(r)) || selected.has(keyOf({ ...r, namespace: '' }))) &&
      !(r.status === 'Synced' && request?.syncOptions?.includes('ApplyOutOfSyncOnly=true')),
  );
}

/**
 * A result has no wave, so that comes from the status. Prunes, and hooks that have been deleted, have none there:
 * they stand after the wave whose results precede theirs.
 */
export function timeline(app: Application): Phase[] {
  const state = app.status?.operationState;
  if (!state) return [];
  const waves = new Map((app.status?.resources ?? []).map((r) => [keyOf(r), r.syncWave ?? 0]));
  const steps = new Map<string, { phase: string; place: number; title: string; tasks: Task[] }>();
  const latest = new Map<string, number>();
  const add = (phase: string, task: Task, prune: boolean) => {
    const wave = prune ? undefined : waves.get(task.key);
    if (wave !== undefined) latest.set(phase, wave);
    const place = wave ?? (latest.get(phase) ?? Number.MIN_SAFE_INTEGER) + 0.5;
    const title = wave !== undefined ? `Wave ${wave}` : prune ? 'Prune' : task.hook ? 'Hooks' : 'Apply';
    const id = [phase, place, title].join();
    const step = steps.get(id) ?? { phase, place, title, tasks: [] };
    steps.set(id, step);
    step.tasks.push(task);
  };
  const task = ({ group, kind, namespace, name }: Ref) => ({
    group,
    kind,
    namespace,
    name,
    key: keyOf({ group, kind, namespace, name }),
  });

  for (const result of state.syncResult?.resources ?? []) {
    const progress = progressOf(result, isActive(state));
    const prune = result.status === 'Pruned' || result.status === 'PruneSkipped';
    add(
      result.syncPhase || 'Sync',
      { ...task(result), progress, hook: Boolean(result.hookType), message: result.message ?? '' },
      prune,
    );
  }
  for (const r of unreached(app, state).sort((a, b) => (a.syncWave ?? 0) - (b.syncWave ?? 0))) {
    add('Sync', { ...task(r), progress: 'pending', hook: false, message: '' }, Boolean(r.requiresPruning));
  }

  const sorted = [...steps.values()].sort((a, b) => a.place - b.place);
  return phases
    .map((name) => ({
      name,
      steps: sorted
        .filter((step) => step.phase === name)
        .map(({ title, tasks }) => {
          tasks.sort((a, b) => urgency.indexOf(a.progress) - urgency.indexOf(b.progress));
          return { title, tasks, progress: tasks[0]?.progress ?? 'done' };
        }),
    }))
    .filter((phase) => phase.steps.length > 0);
}

/** The API's times are whole seconds. */
export function duration(from: string | undefined, to: string | undefined): string {
  const seconds = (Date.parse(to ?? '') - Date.parse(from ?? '')) / 1000;
  if (Number.isNaN(seconds)) return '';
  if (seconds < 60) return seconds < 1 ? 'under 1 s' : `${seconds} s`;
  return seconds < 3600
    ? `${Math.floor(seconds / 60)} min ${seconds % 60} s`
    : `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}
