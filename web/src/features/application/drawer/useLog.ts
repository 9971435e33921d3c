import { useDebouncedValue, useDocumentVisibility } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { ApiError, isTransient, stream, type Params } from '@/api';
import { LogBuffer, type LogView } from '../model/logBuffer';

export const logsPath = '/api/v1/applications/{name}/logs';
export type LogParams = Params<typeof logsPath>;

export interface Log extends LogView {
  state: 'opening' | 'open' | 'ended';
  error?: Error;
}

const batchMilliseconds = 100;
const retryMilliseconds = 2000;
const opening: Log = { lines: [], dropped: 0, state: 'opening' };

/** Reads a log, anew whenever the stamp changes. After a lost connection it starts again, so no line shows twice. */
export function useLog(params: LogParams, stamp: string): Log {
  const request = JSON.stringify(params);
  const [shown, show] = useState({ request, log: opening });
  // Like a watch, a followed log gives its connection up while the tab is out of sight.
  const hidden = useDocumentVisibility() === 'hidden' && Boolean(params.query?.follow);
  const asleep = useDebouncedValue(hidden, 2000)[0] && hidden;
  useEffect(() => {
    if (asleep) return;
    let renewed = false;
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const read = async () => {
      const buffer = new LogBuffer();
      const flush = (state: Log['state']) => {
        clearTimeout(timer);
        timer = undefined;
        show({ request, log: { ...buffer.view(), state } });
      };
      const soon = () => (timer ??= setTimeout(() => flush('open'), batchMilliseconds));
      try {
        for await (const entry of stream(logsPath, JSON.parse(request) as LogParams, controller.signal, soon)) {
          if (entry.last) return flush('ended');
          renewed = false;
          buffer.add(entry.podName ?? '', entry.timeStampStr ?? '', entry.content ?? '');
          soon();
        }
        // Only a proxy ends a log without its last entry.
        throw new ApiError('The connection was closed.', 0);
      } catch (error) {
        if (controller.signal.aborted) return;
        if (timer) flush('ended');
        show((old) => ({
          request,
          log: { ...(old.request === request ? old.log : opening), state: 'ended', error: error as Error },
        }));
        // A stream ends with the token that opened it, though the cookie may have a newer one.
        const expired = error instanceof ApiError && error.status === 401 && !renewed;
        if (!expired && !isTransient(error)) return;
        renewed ||= expired;
        timer = setTimeout(() => {
          timer = undefined;
          void read();
        }, retryMilliseconds);
      }
    };
    void read();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [request, stamp, asleep]);
  return shown.request === request ? shown.log : opening;
}
