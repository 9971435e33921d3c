import { useCallback } from 'react';
import { useGet } from '@/api';
import { useSettings, useUser } from './context';

export interface Permission {
  allowed: boolean;
  /** Why not. It is unset while the answer is awaited. */
  reason?: string;
}

/** Asks the server's policy. With no object yet, it asks nothing and allows nothing. */
export function useCan(resource: string, action: string, object: string | undefined): Permission {
  return useDecision(resource, action, object, undefined);
}

/** Asks whether there is any object that the user may do this to, for one that has no name yet. */
export function useCanSome(resource: string, action: string): Permission {
  return useDecision(resource, action, '', true);
}

function useDecision(resource: string, action: string, object: string | undefined, anyObject?: boolean): Permission {
  const { loggedIn } = useUser();
  const { data, error } = useGet(
    '/api/kedge/v1/policy/decision',
    { query: { resource, action, object, anyObject } },
    { enabled: object !== undefined, staleTime: 30_000 },
  );
  if (!data)
    return { allowed: false, reason: error ? `Your permissions could not be read: ${error.message}` : undefined };
  if (data.allowed) return { allowed: true };
  if (data.line) return { allowed: false, reason: `The policy denies this: ${data.line}` };
  const needed = [resource, action, object].filter(Boolean).join(', ');
  return { allowed: false, reason: `You need the permission "${needed}".${loggedIn ? '' : ' You are not signed in.'}` };
}

/** Gives the function that names an Application or a set as the policy does. */
export function useAppObject() {
  const { controllerNamespace } = useSettings();
  return useCallback(
    (project: string | undefined, appNamespace: string | undefined, name: string | undefined) =>
      [
        project || 'default',
        ...(appNamespace && appNamespace !== controllerNamespace ? [appNamespace] : []),
        name,
      ].join('/'),
    [controllerNamespace],
  );
}
