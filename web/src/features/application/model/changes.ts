import { optionOf } from './deletion';
import { declared, parseManifest, type Manifest } from './manifest';
import { mergePatch } from './patch';
import { isSecret, isSyncable, keyOf, type Ref, type Resource } from './resources';
import type { ResourceDiff } from './types';

export interface Change extends Ref {
  key: string;
  /** unknown is a Secret whose two sides were masked apart, and so look alike. */
  effect: 'create' | 'update' | 'delete' | 'recreate' | 'unknown' | 'none';
  before: Manifest | null;
  after: Manifest | null;
}

const order: Change['effect'][] = ['delete', 'recreate', 'update', 'unknown', 'create', 'none'];

/** Deletions come first, since they are what a reader must not miss. */
const sorted = (changes: Change[]) => changes.sort((a, b) => order.indexOf(a.effect) - order.indexOf(b.effect));

function change({ group, kind, namespace, name }: Ref, before: Manifest | null, after: Manifest | null): Change {
  const ref = { group, kind, namespace, name, key: keyOf({ group, kind, namespace, name }) };
  if (!before || !after) {
    return {
      ...ref,
      effect: after ? 'create' : before ? 'delete' : 'none',
      before: before && declared(before),
      after: after && declared(after),
    };
  }
  const short = { before: declared(before), after: declared(after) };
  if (mergePatch(short.before, short.after)) return { ...ref, effect: 'update', ...short };
  // A difference that lies only in what is left out must still be seen.
  return mergePatch(before, after) ? { ...ref, effect: 'update', before, after } : { ...ref, effect: 'none', ...short };
}

/** What a sync of the spec's revision would do to each object, by the cluster's dry run. */
export function liveChanges(diffs: ResourceDiff[]): Change[] {
  return sorted(
    diffs.map((diff) => {
      const before = parseManifest(diff.normalizedLiveState);
      return change(diff, before, diff.modified ? parseManifest(diff.predictedLiveState) : before);
    }),
  );
}

export function deploymentChanges(changes: (Ref & { before?: string; after?: string })[]): Change[] {
  return sorted(changes.map((c) => change(c, parseManifest(c.before), parseManifest(c.after))));
}

/**
 * What a sync of another revision would do. With no dry run to go by, an object that is in the cluster is compared
 * with its present manifest or, if it has drifted or lost that, with its live state. Hooks are left out, as in a diff.
 */
export function revisionChanges(diffs: ResourceDiff[], manifests: string[], destination: string): Change[] {
  const left = new Map(diffs.map((diff) => [keyOf(diff), diff]));
  const comparable = (manifest: Manifest, namespace: string | undefined) => ({
    ...manifest,
    metadata: { ...manifest.metadata, namespace: namespace || undefined },
  });
  const changes = manifests.flatMap((json) => {
    const manifest = parseManifest(json);
    const annotations = manifest?.metadata?.annotations ?? {};
    if (!manifest || 'argocd.argoproj.io/hook' in annotations || 'helm.sh/hook' in annotations) return [];
    const group = /^(.*)\//.exec(manifest.apiVersion ?? '')?.[1];
    const ref = {
      group,
      kind: manifest.kind,
      namespace: manifest.metadata?.namespace || destination,
      name: manifest.metadata?.name,
    };
    const diff = left.get(keyOf(ref)) ?? left.get(keyOf({ ...ref, namespace: '' }));
    if (!diff) return [change(ref, null, manifest)];
    left.delete(keyOf(diff));
    const now = parseManifest(diff.modified ? diff.liveState : diff.targetState);
    const found = change(diff, now && comparable(now, diff.namespace), comparable(manifest, diff.namespace));
    return [found.effect === 'none' && isSecret(diff) ? { ...found, effect: 'unknown' as const } : found];
  });
  const gone = [...left.values()].map((diff) => change(diff, parseManifest(diff.liveState), null));
  return sorted([...changes, ...gone.filter(({ effect }) => effect === 'delete')]);
}

/**
 * What a rollback with prune deletes: all that the cluster has and the deployment lacks. That is more than the
 * deployments differ in, where an earlier sync did not prune, or a later one was partial.
 */
export function prunedByRollback(resources: Resource[], kept: string[]): Resource[] {
  const keys = new Set(kept.flatMap(spellings));
  return resources.filter((r) => r.health !== 'Missing' && isSyncable(r) && !keys.has(r.key));
}

/** In a deployment, the server gives a namespace to kinds that have none. */
const spellings = (key: string) => [key, key.split('/').with(2, '').join('/')];

/** What a rollback deletes and creates again: that which the cluster has now, and the deployment has too. */
export function recreatedByRollback(live: Change[], differences: Change[], kept: string[], syncOptions: string[]) {
  const keys = new Set(kept.flatMap(spellings));
  const targets = new Map(differences.flatMap(({ key, after }) => spellings(key).map((one) => [one, after] as const)));
  const applied = live
    .filter(({ key }) => keys.has(key))
    .map((now): Change => {
      const target = targets.get(now.key);
      return { ...now, after: target ?? now.after ?? now.before, effect: target ? 'update' : now.effect };
    });
  return withRecreations(applied, syncOptions, false).filter(({ effect }) => effect === 'recreate');
}

/** Replace with force deletes and creates every object that it applies, even one that has not changed. */
export function withRecreations(changes: Change[], syncOptions: string[], force: boolean): Change[] {
  const recreated = ({ kind, effect, before, after }: Change) => {
    if (!before || !after || kind === 'Namespace' || kind === 'CustomResourceDefinition') return false;
    if (effect === 'none' && optionOf('ApplyOutOfSyncOnly', syncOptions) === 'true') return false;
    const on = (name: string, shared: string[]) =>
      [before, after].some((side) => optionOf(name, shared, side.metadata?.annotations) === 'true');
    return on('Replace', syncOptions) && (force || on('Force', []));
  };
  return sorted(changes.map((c) => (recreated(c) ? { ...c, effect: 'recreate' } : c)));
}
