import { createContext, use, useEffect, useRef } from 'react';
import { useSearchParams } from 'react-router';
import { useAppObject, useCan } from '@/session';
import type { Resource } from './model/resources';
import type { Branch } from './model/tree';
import type { Application } from './model/types';

export interface Scope {
  app: Application;
  name: string;
  appNamespace: string;
  resources: Map<string, Resource>;
  branches: Branch[];
  /** Whether it deploys to the cluster that Kedge runs in, so that its child Applications have pages. */
  local: boolean;
  /** Opens the sync dialog, with these objects chosen or else all. */
  openSync: (keys?: string[]) => void;
}

export const ScopeContext = createContext<Scope | null>(null);

export function useScope(): Scope {
  const scope = use(ScopeContext);
  if (!scope) throw new Error('no Application is open');
  return scope;
}

export function useAppCan(action: string, resource = 'applications') {
  const { app, name, appNamespace } = useScope();
  return useCan(resource, action, useAppObject()(app.spec?.project, appNamespace, name));
}

/** The permission on one object. Whether a plain `update` or `delete` covers it too is a setting, which the server knows. */
export const useResourceCan = (action: 'update' | 'delete', { key }: Resource) => useAppCan(`${action}/${key}`);

/** Gives the page's address with some parameters changed, or removed where they are undefined. */
export function useSearchLink() {
  const [params] = useSearchParams();
  return (changes: Record<string, string | undefined>) => {
    const next = new URLSearchParams(params);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) next.delete(name);
      else next.set(name, value);
    }
    return { search: next.toString() };
  };
}

/** The parameters that open an object's drawer, or close it. */
export const drawerOf = (node?: string, tab?: string) => ({
  node,
  tab,
  pod: undefined,
  container: undefined,
  previous: undefined,
  grep: undefined,
});

/** Fetches again when the stamp changes. A running fetch ends first, so steady change cannot starve it. */
export function useFresh<Query extends { isFetching: boolean; isEnabled: boolean; refetch: () => unknown }>(
  query: Query,
  stamp: unknown,
): Query {
  const fetched = useRef(stamp);
  const { isFetching, isEnabled, refetch } = query;
  useEffect(() => {
    if (isFetching || fetched.current === stamp) return;
    fetched.current = stamp;
    if (isEnabled) refetch();
  }, [stamp, isFetching, isEnabled, refetch]);
  return query;
}
