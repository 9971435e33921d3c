import { useDebouncedValue, useDocumentVisibility } from '@mantine/hooks';
import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import { isTransient } from './error';
import { follow } from './follow';
import type { GetPath, Message, Params } from './types';

export interface Watched<State> {
  data: State | undefined;
  /** A refusal, or a lost connection while there is no data to show. */
  error: Error | null;
  isPending: boolean;
  /** With `keepPrevious`: the data is that of the parameters before. */
  isPlaceholderData: boolean;
  refetch: () => void;
}

const batchMilliseconds = 100;

/**
 * Folds a stream into a state. Each connection starts again from `undefined`, while the last state stays on the page.
 * With null for `params`, it watches nothing.
 */
export function useWatch<P extends GetPath, State>(
  path: P,
  params: Params<P> | null,
  reduce: (state: State | undefined, message: Message<P>) => State,
  { keepPrevious = false } = {},
): Watched<State> {
  const key = params && JSON.stringify([path, params]);
  const [shown, show] = useState<{ key?: string; data?: State; error?: Error }>({});
  const [attempt, setAttempt] = useState(0);
  const fold = useEffectEvent(reduce);
  // Over HTTP/1.1 a browser has six connections to a server for all its tabs, so those out of sight give theirs up.
  const hidden = useDocumentVisibility() === 'hidden';
  const asleep = useDebouncedValue(hidden, 2000)[0] && hidden;

  useEffect(() => {
    if (key === null || asleep) return;
    const controller = new AbortController();
    let data: State | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const flush = () => {
      clearTimeout(timer);
      timer = undefined;
      show({ key, data });
    };
    void follow(...(JSON.parse(key) as [P, Params<P>]), controller.signal, {
      onMessage(message, first) {
        data = fold(first ? undefined : data, message);
        if (first) flush();
        else timer ??= setTimeout(flush, batchMilliseconds);
      },
      onError(error) {
        if (timer) flush();
        show((old) => {
          const kept = old.key === key ? old.data : undefined;
          return isTransient(error) && kept !== undefined ? old : { key, data: kept, error };
        });
      },
    });
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, attempt, asleep]);

  const current = shown.key === key;
  const data = current || keepPrevious ? shown.data : undefined;
  const error = (current && shown.error) || null;
  const refetch = useCallback(() => setAttempt((n) => n + 1), []);
  return { data, error, isPending: data === undefined && !error, isPlaceholderData: !current, refetch };
}
