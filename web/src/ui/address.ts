import { useCallback } from 'react';
import { useNavigate, useSearchParams } from 'react-router';

const segments = (...parts: (string | undefined)[]) =>
  parts.map((part) => (part ? `/${encodeURIComponent(part)}` : '')).join('');

export const appPath = (namespace: string | undefined, name: string | undefined) =>
  segments('applications', namespace, name);

export const setPath = (namespace: string | undefined, name: string | undefined) =>
  segments('applicationsets', namespace, name);

/** Gives a function that changes some of the URL's query parameters. An empty value removes one. */
export function useSetParams() {
  const navigate = useNavigate();
  return useCallback(
    (changes: Record<string, string | undefined | null>, { replace = true } = {}) => {
      // The location itself, so that two changes in one event both count.
      const params = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries(changes)) {
        if (value) params.set(name, value);
        else params.delete(name);
      }
      void navigate({ search: params.toString() }, { replace, preventScrollReset: true });
    },
    [navigate],
  );
}

/** A piece of state that is kept in the URL. It is '' when absent. */
export function useParam(name: string): [string, (value: string | undefined | null) => void] {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  return [params.get(name) ?? '', useCallback((value) => setParams({ [name]: value }), [name, setParams])];
}

export const joinValues = (values: string[]) =>
  values.map((value) => value.replace(/[%,]/g, encodeURIComponent)).join(',');

/** Each value of a list is encoded once more, as in Argo CD's links. */
export const splitValues = (list: string | null) =>
  (list?.split(',') ?? []).filter(Boolean).map((value) => {
    try {
      return decodeURIComponent(value);
    } catch {
      return value;
    }
  });

export function useListParam(name: string): [string[], (values: string[]) => void] {
  const [list, setList] = useParam(name);
  return [splitValues(list), (values) => setList(joinValues(values))];
}
