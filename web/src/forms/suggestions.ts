import { useDebouncedValue } from '@mantine/hooks';
import { useGet } from '@/api';
import { useCan } from '@/session';

const staleTime = 30_000;

export function useProjectNames() {
  return useGet('/api/v1/projects', { query: { fields: 'items.metadata.name' } }, { staleTime }).data?.items?.map(
    (project) => project.metadata?.name,
  );
}

export function useRepositories() {
  return (
    useGet('/api/v1/repositories', { query: { fields: 'items.repo,items.type,items.enableOCI' } }, { staleTime }).data
      ?.items ?? []
  );
}

export function useClusters() {
  return (
    useGet('/api/v1/clusters', { query: { fields: 'items.name,items.server,items.namespaces' } }, { staleTime }).data
      ?.items ?? []
  );
}

/** Why the user may not save an object whose name they are typing. Until that is known, the server is left to decide. */
export function useRefusal(resource: string, action: string, object: string | undefined) {
  const [asked] = useDebouncedValue(object, 300);
  const { reason } = useCan(resource, action, asked);
  return asked === object && reason;
}
