import { expect, test } from 'vitest';
import {
  deploymentChanges,
  liveChanges,
  prunedByRollback,
  recreatedByRollback,
  revisionChanges,
  withRecreations,
} from './changes';
import { fates } from './deletion';
import { containersOf, type Manifest } from './manifest';
import { mergePatch } from './patch';
import { joinResources } from './resources';
import type { ResourceDiff } from './types';

const object = (name: string, value: string, metadata: Manifest['metadata'] = {}, kind = 'ConfigMap'): Manifest => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, ...metadata },
  data: { value },
});

function diff(live: Manifest | null, target: Manifest | null, namespace = 'shop'): ResourceDiff {
  const [liveState, targetState] = [JSON.stringify(live), JSON.stringify(target)];
  const { kind, metadata } = live ?? target ?? {};
  return {
    kind,
    name: metadata?.name,
    namespace,
    liveState,
    targetState,
    normalizedLiveState: liveState,
    predictedLiveState: targetState,
    modified: liveState !== targetState,
  };
}

test("a diff has deletions first, and not the cluster's records", () => {
  const records = {
    uid: '1',
    managedFields: [],
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
  };
  const changes = liveChanges([
    diff(object('same', '1'), object('same', '1')),
    diff(null, object('new', '1')),
    diff(object('web', '1', records), object('web', '2')),
    diff(object('old', '1'), null),
  ]);
  expect(changes.map(({ effect, name }) => [effect, name])).toEqual([
    ['delete', 'old'],
    ['update', 'web'],
    ['create', 'new'],
    ['none', 'same'],
  ]);
  expect(changes[1]?.before).toEqual(object('web', '1'));
});

test('a difference only in those records is not hidden', () => {
  const [change] = liveChanges([diff(object('a', '1'), { ...object('a', '1'), status: { ready: true } })]);
  expect([change?.effect, change?.after?.status]).toEqual(['update', { ready: true }]);
});

test('another revision is paired with what is managed, in or out of a namespace', () => {
  const managed = (name: string) =>
    diff(object(name, '1', { namespace: 'shop' }), object(name, '1', { namespace: 'shop' }));
  const wide = object('wide', '1', {}, 'Namespace');
  const manifests = [
    object('same', '1'),
    object('web', '2'),
    object('new', '1'),
    wide,
    object('job', '1', { annotations: { 'helm.sh/hook': 'pre-install' } }),
  ];
  const changes = revisionChanges(
    [managed('same'), managed('web'), managed('old'), diff(wide, wide, ''), diff(null, object('never', '1'))],
    manifests.map((m) => JSON.stringify(m)),
    'shop',
  );
  expect(changes.map(({ effect, name }) => `${effect} ${name ?? ''}`)).toEqual([
    'delete old',
    'update web',
    'create new',
    'none same',
    'none wide',
  ]);
});

test('a patch has only what was edited, so a masked value is never written', () => {
  const before = { data: { kept: '++++++++', gone: '++++++++' }, list: [{ a: 1, b: 2 }], ports: [1] };
  expect(
    mergePatch(before, { data: { kept: '++++++++', constructor: 'x' }, list: [{ b: 2, a: 1 }], ports: [1, 2] }),
  ).toEqual({ data: { gone: null, constructor: 'x' }, ports: [1, 2] });
  expect(mergePatch(before, structuredClone(before))).toBeUndefined();
});

test('a deletion spares what the controller spares', () => {
  const marked = (name: string, annotations: Record<string, string>) => diff(object(name, '', { annotations }), null);
  const diffs = [
    marked('plain', {}),
    marked('own', { 'argocd.argoproj.io/sync-options': 'Prune=false, Delete=false' }),
    marked('helm', { 'helm.sh/resource-policy': 'keep' }),
    diff(null, object('absent', '')),
  ];
  expect(fates(diffs, []).map(({ name, stays }) => [name, stays])).toEqual([
    ['plain', false],
    ['own', true],
    ['helm', true],
  ]);
  expect(fates(diffs, ['Delete=false']).every(({ stays }) => stays)).toBe(true);
});

test('the default container comes first', () => {
  const spec = { initContainers: [{ name: 'init' }], containers: [{ name: 'proxy' }, { name: 'app' }] };
  expect(
    containersOf({ spec, metadata: { annotations: { 'kubectl.kubernetes.io/default-container': 'app' } } }),
  ).toEqual(['app', 'proxy', 'init']);
});

test('a rollback prunes what is in the cluster and not in the deployment', () => {
  const live = [
    { kind: 'Namespace', name: 'wide' },
    { kind: 'Secret', namespace: 'shop', name: 'kept' },
    { kind: 'Secret', namespace: 'other', name: 'kept' },
  ];
  const resources = joinResources([...live, { kind: 'Secret', name: 'absent', health: { status: 'Missing' } }], {
    nodes: [...live, { kind: 'Pod', name: 'owned' }].map((ref) => ({ ...ref, uid: '1' })),
  });
  expect(
    prunedByRollback([...resources.values()], ['/Namespace/shop/wide', '/Secret/shop/kept']).map(({ key }) => key),
  ).toEqual(['/Secret/other/kept']);
});

test('replace with force recreates what is there, changed or not', () => {
  const marked = object('marked', '1', {
    annotations: { 'argocd.argoproj.io/sync-options': 'Replace=true,Force=true' },
  });
  const same = [object('same', '1'), object('wide', '1', {}, 'Namespace'), marked];
  const changes = liveChanges([...same.map((o) => diff(o, o)), diff(null, object('new', '1'))]);
  const recreated = (options: string[], force: boolean) =>
    withRecreations(changes, options, force)
      .filter((c) => c.effect === 'recreate')
      .map((c) => c.name);
  expect(recreated(['Replace=true'], true)).toEqual(['same', 'marked']);
  expect(recreated(['Replace=true'], false)).toEqual(['marked']);
  expect(recreated([], true)).toEqual(['marked']);
  expect(recreated(['Replace=true', 'ApplyOutOfSyncOnly=true'], true)).toEqual([]);
});

test('a rollback recreates what is marked now or was then, if it stays', () => {
  const marked = (name: string, options = 'Replace=true,Force=true') =>
    object(name, '1', { annotations: { 'argocd.argoproj.io/sync-options': options } });
  const now = [marked('now'), object('then', '1'), marked('forced', 'Force=true'), marked('pruned')];
  const live = liveChanges([...now.map((o) => diff(o, o)), diff(null, marked('absent'))]);
  const differences = deploymentChanges([
    { kind: 'ConfigMap', namespace: 'shop', name: 'then', before: '{}', after: JSON.stringify(marked('then')) },
  ]);
  const kept = ['now', 'then', 'forced', 'absent'].map((name) => `/ConfigMap/shop/${name}`);
  const recreated = (...options: string[]) => recreatedByRollback(live, differences, kept, options).map((c) => c.name);
  expect(recreated()).toEqual(['now', 'then']);
  expect(recreated('Replace=true')).toEqual(['now', 'then', 'forced']);
  expect(recreated('ApplyOutOfSyncOnly=true')).toEqual(['then']);
});

test('a masked Secret of another revision is not called the same', () => {
  const secret = object('login', '++++++++', { namespace: 'shop' }, 'Secret');
  expect(revisionChanges([diff(secret, secret)], [JSON.stringify(secret)], 'shop')[0]?.effect).toBe('unknown');
});
