import { reportOutage } from './connection';
import { ApiError, isTransient, messageOf } from './error';
import { stream } from './stream';
import type { GetPath, Message, Params } from './types';

interface Follower<M> {
  /** `first` marks the first message of a connection, which stands on nothing before it. */
  onMessage: (message: M, first: boolean) => void;
  onError: (error: Error) => void;
}

const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Keeps a stream open until it is aborted, or refused for a reason that waiting cannot mend. */
export async function follow<P extends GetPath>(
  path: P,
  params: Params<P>,
  signal: AbortSignal,
  follower: Follower<Message<P>>,
) {
  let failures = 0;
  let renewed = false;
  signal.addEventListener('abort', () => reportOutage(signal));
  while (!signal.aborted) {
    let first = true;
    try {
      for await (const message of stream(path, params, signal, () => reportOutage(signal))) {
        follower.onMessage(message, first);
        [first, failures, renewed] = [false, 0, false];
      }
    } catch (error) {
      if (signal.aborted) return;
      // A stream ends with the token that opened it, though the cookie may have a newer one.
      if (error instanceof ApiError && error.status === 401 && !renewed) {
        renewed = true;
        continue;
      }
      follower.onError(error as Error);
      reportOutage(signal, isTransient(error) ? messageOf(error) : undefined);
      if (error instanceof ApiError && [400, 401, 403, 404].includes(error.status)) return;
    }
    // The jitter keeps every open page from returning to a restarted server at once.
    await pause(Math.min(500 * 2 ** failures++, 5000) * (0.5 + Math.random() / 2));
  }
}
