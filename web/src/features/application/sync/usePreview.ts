import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { get, useGet } from '@/api';
import { useScope } from '../context';
import { liveChanges, revisionChanges } from '../model/changes';
import type { ResourceDiff } from '../model/types';
import { useDiffs } from '../queries';

const longestRefresh = 10_000;

export interface Retarget {
  revision?: string;
  revisions?: string[];
  sourcePositions?: number[];
}

/** `other` is false at the spec's own revisions. */
function changesOf(
  diffs: { items?: ResourceDiff[] } | undefined,
  other: { manifests?: string[] } | false | undefined,
  destination: string,
) {
  if (!diffs || other === undefined) return undefined;
  return other
    ? revisionChanges(diffs.items ?? [], other.manifests ?? [], destination)
    : liveChanges(diffs.items ?? []);
}

/** What a sync would do to each object, at the spec's revisions or at others. */
export function usePreview(retarget: Retarget | undefined) {
  const { app, name, appNamespace } = useScope();
  const lookAtSource = () =>
    get(
      '/api/v1/applications/{name}',
      { path: { name }, query: { appNamespace, refresh: 'normal', fields: 'metadata.name' } },
      AbortSignal.timeout(longestRefresh),
    );
  // A sync takes the newest commit, so the preview must not be of the last that a poll saw.
  const refresh = useQuery({
    queryKey: ['refresh before a sync', appNamespace, name],
    queryFn: lookAtSource,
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
  const changes = useMemo(
    () => changesOf(diffs.data, retargeted && other.data, destination),
    [diffs.data, other.data, retargeted, destination],
  );
  /** Makes the preview anew, since a commit may have come while it was read. */
  const renew = async () => {
    await lookAtSource();
    const options = { throwOnError: true };
    const [now, then] = await Promise.all([diffs.refetch(options), retargeted && other.refetch(options)]);
    return changesOf(now.data, then && then.data, destination) ?? [];
  };
  const error = (retargeted && other.error) || diffs.error;
  // An answer that another view left in the cache is older than the refresh.
  const ready = !refresh.isPending && diffs.dataUpdatedAt >= Math.max(refresh.dataUpdatedAt, refresh.errorUpdatedAt);
  return { changes: ready && !error ? changes : undefined, error, unchecked: Boolean(refresh.error), renew };
}
