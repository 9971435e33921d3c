import { expect, test } from 'vitest';
import { timeline } from './timeline';
import type { OperationState, ResourceResult, ResourceStatus } from './types';

const resources: ResourceStatus[] = [
  { kind: 'ConfigMap', name: 'settings', syncWave: -1, status: 'Synced' },
  { kind: 'StatefulSet', name: 'db' },
  { kind: 'Deployment', name: 'web', syncWave: 2 },
];
const result = (kind: string, name: string, more: ResourceResult = {}): ResourceResult => ({
  kind,
  name,
  status: 'Synced',
  hookPhase: 'Succeeded',
  syncPhase: 'Sync',
  ...more,
});
const begun = [
  result('Job', 'migrate', { hookType: 'PreSync', syncPhase: 'PreSync' }),
  result('ConfigMap', 'settings'),
  result('Secret', 'old', { status: 'Pruned' }),
  result('StatefulSet', 'db', { hookPhase: 'Running' }),
];

function outline(results: ResourceResult[], state: OperationState, revision = 'head') {
  const operationState = { ...state, syncResult: { revision, resources: results } };
  return timeline({ status: { resources, operationState, sync: { revision: 'head' } } }).flatMap(({ name, steps }) =>
    steps.map((step) => `${name} ${step.title} ${step.progress}: ${step.tasks.map((task) => task.name).join()}`),
  );
}

test('a running sync shows what is done, what it waits for, and what is to come', () => {
  expect(outline(begun, { phase: 'Running' })).toEqual([
    'PreSync Hooks done: migrate',
    'Sync Wave -1 done: settings',
    'Sync Prune done: old',
    'Sync Wave 0 running: db',
    'Sync Wave 2 pending: web',
  ]);
});

test('nothing runs in a sync that has ended', () => {
  expect(outline(begun, { phase: 'Failed' }).slice(3)).toEqual(['Sync Wave 0 stopped: db', 'Sync Wave 2 pending: web']);
});

test('a partial sync has only its own objects to come', () => {
  expect(
    outline([], { phase: 'Running', operation: { sync: { resources: [{ kind: 'Deployment', name: 'web' }] } } }),
  ).toEqual(['Sync Wave 2 pending: web']);
});

test("the head's objects are not promised for another revision", () => {
  expect(outline(begun, { phase: 'Running' }, 'older').join()).not.toContain('web');
});

test('a wave whose results were not stored is not pending', () => {
  expect(outline([result('StatefulSet', 'db', { hookPhase: 'Running' })], { phase: 'Running' })).toEqual([
    'Sync Wave 0 running: db',
    'Sync Wave 2 pending: web',
  ]);
});

test('a failure leads its step', () => {
  const hook = (name: string, hookPhase: string) =>
    result('Job', name, { hookType: 'PostSync', syncPhase: 'PostSync', hookPhase });
  expect(outline([hook('good', 'Succeeded'), hook('bad', 'Failed')], { phase: 'Failed' }, 'older')).toEqual([
    'PostSync Hooks failed: bad,good',
  ]);
});
