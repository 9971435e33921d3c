import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { get, useGet } from '@/api';
import { useScope } from '../context';
import { liveChanges, revisionChanges } from '../model/changes';
import { useDiffs } from '../queries';

const longestRefresh = 10_000;

export interface Retarget {
  revision?: string;
  revisions?: string[];
  sourcePositions?: number[];
}

/** What a sync would do to each object, at the spec's revisions or at others. */
export function usePreview(retarget: Retarget | undefined) {
  const { app, name, appNamespace } = useScope();
  // A sync takes the newest commit, so the preview must not be of the last that a poll saw.
  const refresh = useQuery({
    queryKey: ['refresh before a sync', appNamespace, name],
    queryFn: ({ signal }) =>
      get(
        '/api/v1/applications/{name}',
        { path: { name }, query: { appNamespace, refresh: 'normal', fields: 'metadata.name' } },
        AbortSignal.any([signal, AbortSignal.timeout(longestRefresh)]),
      ),
    staleTime: 'static',
    gcTime: 0,
  });
  const diffs = useDiffs(undefined, !refresh.isPending);
  const other = useGet(
    '/api/v1/applications/{name}/manifests',
    { path: { name }, query: { appNamespace, ...retarget } },
    { enabled: Boolean(retarget) },
  );
  const destination = app.spec?.destination?.namespace ?? '';
  const retargeted = Boolean(retarget);
  const changes = useMemo(() => {
    const items = diffs.data && (diffs.data.items ?? []);
    if (!retargeted) return items && liveChanges(items);
    return items && other.data && revisionChanges(items, other.data.manifests ?? [], destination);
  }, [diffs.data, other.data, retargeted, destination]);
  const error = (retargeted && other.error) || diffs.error;
  // An answer that another view left in the cache is older than the refresh.
  const ready = !refresh.isPending && diffs.dataUpdatedAt >= Math.max(refresh.dataUpdatedAt, refresh.errorUpdatedAt);
  return { changes: ready && !error ? changes : undefined, error, unchecked: Boolean(refresh.error) };
}
