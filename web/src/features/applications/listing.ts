import type { Schema } from '@/api';
import { splitValues } from '@/ui';

export type Summary = Schema<'kedgeSummary'>;

/** One page of Applications. */
export interface Listing {
  items: Summary[];
  counts: Schema<'kedgeCounts'>;
  nextPageToken?: string;
}

export const idOf = (app: Summary) => `${app.appNamespace}/${app.name}`;

/** Applies a message of the stream. Rows that did not change keep their identity, and so are not drawn again. */
export function applyChanges(before: Listing | undefined, changes: Schema<'kedgeWatchSummariesResponse'>): Listing {
  const byId = new Map([...(before?.items ?? []), ...(changes.changed ?? [])].map((app) => [idOf(app), app]));
  changes.removed?.forEach((id) => byId.delete(id));
  return {
    items: changes.order?.length ? changes.order.flatMap((id) => byId.get(id) ?? []) : [...byId.values()],
    counts: changes.counts ?? before?.counts ?? {},
    nextPageToken: changes.nextPageToken,
  };
}

/** The URL's parameters, which are Argo CD's. */
export const filterNames = ['search', 'proj', 'cluster', 'namespace', 'labels', 'health', 'sync', 'repo'] as const;

export function filterOf(params: URLSearchParams) {
  const list = (name: string) => splitValues(params.get(name));
  return {
    'filter.search': params.get('search')?.trim() || undefined,
    'filter.selector': list('labels').join(',') || undefined,
    'filter.projects': list('proj'),
    // Argo CD writes "NAME (ADDRESS)".
    'filter.clusters': list('cluster').map((cluster) => cluster.replace(/ \(https?:.*\)$/, '')),
    'filter.namespaces': list('namespace'),
    'filter.health': list('health'),
    'filter.sync': list('sync'),
    'filter.repos': list('repo'),
  };
}
