import { useSyncExternalStore } from 'react';

const outages = new Map<unknown, string>();
const listeners = new Set<() => void>();

/** Records why a watch or a query is cut off or, with no reason, that it no longer is. */
export function reportOutage(who: unknown, reason?: string) {
  if (outages.get(who) === reason) return;
  if (reason === undefined) outages.delete(who);
  else outages.set(who, reason);
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Why the page may be out of date, if it may be. */
export const useOutage = () => useSyncExternalStore(subscribe, () => outages.values().next().value);
