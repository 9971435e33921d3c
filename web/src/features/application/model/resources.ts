import type { ApplicationTree, ResourceNode, ResourceStatus } from './types';

export interface Ref {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
}

/** An object as the page knows it: what the status says of it, and what the cluster does. */
export interface Resource extends Required<Ref> {
  key: string;
  version: string;
  /** Unset while the cluster lacks the object. */
  uid?: string;
  resourceVersion?: string;
  sync?: string;
  health?: string;
  message?: string;
  /** managed comes from the source. extra did once, and a prune deletes it. */
  role: 'managed' | 'extra' | 'hook' | 'owned' | 'orphan';
  wave?: number;
  owners: string[];
  info: Record<string, string>;
  images: string[];
  urls: string[];
  createdAt?: string;
}

/** The form of Argo CD's `node` parameter. No part can hold a slash. */
export function keyOf({ group = '', kind = '', namespace = '', name = '' }: Ref): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

export const isApplication = (ref: Ref) => ref.group === 'argoproj.io' && ref.kind === 'Application';
export const isPod = (ref: Ref) => !ref.group && ref.kind === 'Pod';
export const isSecret = (ref: Ref) => !ref.group && ref.kind === 'Secret';
export const isSyncable = (r: Resource) => r.role === 'managed' || r.role === 'extra';

function describe(key: string, status?: ResourceStatus, node?: ResourceNode, orphan = false): Resource {
  const ref = node ?? status ?? {};
  const health = node?.health ?? status?.health;
  return {
    key,
    group: ref.group ?? '',
    version: ref.version ?? '',
    kind: ref.kind ?? '',
    namespace: ref.namespace ?? '',
    name: ref.name ?? '',
    uid: node?.uid,
    resourceVersion: node?.resourceVersion,
    sync: status?.hook ? undefined : status?.status,
    health: health?.status,
    message: health?.message,
    role: roleOf(status, orphan),
    wave: status && (status.syncWave ?? 0),
    owners: (node?.parentRefs ?? []).flatMap((parent) => parent.uid ?? []),
    info: Object.fromEntries((node?.info ?? []).map((item) => [item.name ?? '', item.value ?? ''])),
    images: node?.images ?? [],
    urls: node?.networkingInfo?.externalURLs ?? [],
    createdAt: node?.createdAt,
  };
}

function roleOf(status: ResourceStatus | undefined, orphan: boolean): Resource['role'] {
  if (!status) return orphan ? 'orphan' : 'owned';
  if (status.hook) return 'hook';
  return status.requiresPruning ? 'extra' : 'managed';
}

/** The status and the tree arrive apart, so either may have an object that the other lacks. */
export function joinResources(statuses: ResourceStatus[], tree: ApplicationTree | undefined): Map<string, Resource> {
  const byKey = new Map(statuses.map((status) => [keyOf(status), status]));
  const joined = new Map<string, Resource>();
  const add = (node: ResourceNode, orphan: boolean) => {
    const key = keyOf(node);
    joined.set(key, describe(key, byKey.get(key), node, orphan));
  };
  for (const node of tree?.orphanedNodes ?? []) add(node, true);
  for (const node of tree?.nodes ?? []) add(node, false);
  for (const [key, status] of byKey) if (!joined.has(key)) joined.set(key, describe(key, status));
  return joined;
}

const severities: Record<string, number> = { Degraded: 5, Missing: 4, Unknown: 3, Progressing: 2, Suspended: 1 };

/** 0 where all is well, and greater for what needs a look sooner. */
export function severity({ health = '', sync = 'Synced' }: Pick<Resource, 'health' | 'sync'>): number {
  return Math.max(severities[health] ?? 0, sync === 'Synced' ? 0 : 1.5);
}

export interface ResourceFilter {
  search: string;
  kind: string;
  /** A health or a sync status. */
  status: string;
}

export const isFiltered = ({ search, kind, status }: ResourceFilter) => Boolean(search.trim() || kind || status);

export function matcher({ search, kind, status }: ResourceFilter): (resource: Resource) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return (r) => {
    const text = `${r.kind} ${r.namespace}/${r.name}`.toLowerCase();
    return (
      (!kind || r.kind === kind) &&
      (!status || r.health === status || r.sync === status) &&
      words.every((word) => text.includes(word))
    );
  };
}

/** "3 Pods", "1 Ingress", "2 NetworkPolicies". */
export function counted(count: number, noun: string): string {
  const plural =
    noun === 'Endpoints' ? noun : noun.replace(/([^aeiou])y$/, '$1ie').replace(/(s|x|ch|sh)$/, '$1e') + 's';
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/** The one line that tells most about an object, beside its status. */
export function remark(r: Resource): string {
  const restarts = r.info['Restart Count'];
  const parts = isPod(r)
    ? [
        r.info.Scheduling ?? r.info['Status Reason'],
        r.info.Containers,
        restarts && counted(Number(restarts), 'restart'),
      ]
    : [r.info.Revision?.replace('Rev:', 'rev ')];
  const role = {
    extra: 'to prune',
    hook: 'hook',
    orphan: 'orphan',
    managed: r.wave ? `wave ${r.wave}` : '',
    owned: '',
  }[r.role];
  return [role, ...parts].filter(Boolean).join(' · ');
}
