import { useGet } from '@/api';
import { isApplication } from './model/resources';
import type { Application } from './model/types';

const inCluster = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

/** Whether the Applications that this one deploys are Kedge's own. Those of another cluster have no page here. */
export function useIsLocal({ spec, status }: Application): boolean {
  const { name, server } = spec?.destination ?? {};
  // A Secret may give Kedge's cluster another name.
  const enabled = Boolean(name && name !== inCluster.name && status?.resources?.some(isApplication));
  const named = useGet('/api/v1/clusters', { query: { name, fields: 'items.server' } }, { enabled, staleTime: 60_000 });
  return (
    name === inCluster.name || (server || named.data?.items?.[0]?.server)?.replace(/\/+$/, '') === inCluster.server
  );
}
