import { useThrottledValue } from '@mantine/hooks';
import { useMemo } from 'react';
import { get, useAction, useGet } from '@/api';
import { useFresh, useScope } from './context';
import { parseManifest } from './model/manifest';
import type { Resource } from './model/resources';

/** Each managed object now and after a sync, or only the one given. */
export function useDiffs(only?: Resource, enabled = true) {
  const { app, name, appNamespace, resources } = useScope();
  const filter = only && { group: only.group, kind: only.kind, namespace: only.namespace, name: only.name };
  const differing = (only ? [only] : [...resources.values()]).filter((r) => r.sync && r.sync !== 'Synced');
  const stamp = useThrottledValue(
    JSON.stringify([app.status?.sync, differing.map((r) => [r.key, r.resourceVersion])]),
    1000,
  );
  const params = { path: { applicationName: name }, query: { appNamespace, ...filter } };
  return useFresh(useGet('/api/v1/applications/{applicationName}/managed-resources', params, { enabled }), stamp);
}

export function useResourceParams({ group, version, kind, namespace, name: resourceName }: Resource) {
  const { name, appNamespace } = useScope();
  return { path: { name }, query: { appNamespace, group, version, kind, namespace, resourceName } };
}

export function useLive(resource: Resource) {
  const query = useGet('/api/v1/applications/{name}/resource', useResourceParams(resource), {
    enabled: Boolean(resource.uid),
  });
  useFresh(query, useThrottledValue(resource.resourceVersion, 1000));
  return { query, manifest: useMemo(() => parseManifest(query.data?.manifest), [query.data]) };
}

/** Ends when the controller has compared the Application anew. */
export function useRefresh() {
  const { name, appNamespace } = useScope();
  return useAction((refresh: 'normal' | 'hard') =>
    get('/api/v1/applications/{name}', { path: { name }, query: { appNamespace, refresh } }),
  );
}
