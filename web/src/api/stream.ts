import { createParser } from 'eventsource-parser';
import { apiUrl } from './address';
import { send, sessionEvents } from './client';
import { ApiError, unreachable, type Fault } from './error';
import type { GetPath, Message, Params } from './types';

/** The server says something every 15 seconds, so a longer silence is a dead connection. */
const longestSilence = 40_000;

/** The messages of one connection. It ends when the server ends it, and throws if it breaks or is aborted. */
export async function* stream<P extends GetPath>(
  path: P,
  params: Params<P>,
  signal: AbortSignal,
  onOpen?: () => void,
): AsyncGenerator<Message<P>> {
  const connection = new AbortController();
  const watchdog = () => setTimeout(() => connection.abort(), longestSilence);
  const events: string[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event.data) });
  let timer = watchdog();
  try {
    const response = await send(
      new Request(apiUrl(path, params), {
        headers: { Accept: 'text/event-stream' },
        signal: AbortSignal.any([signal, connection.signal]),
      }),
    );
    onOpen?.();
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(timer);
      timer = watchdog();
      parser.feed(chunk.value);
      for (const data of events.splice(0)) {
        const { result, error } = JSON.parse(data) as { result?: Message<P>; error?: Fault };
        if (error?.http_code === 401) sessionEvents.dispatchEvent(new Event('unauthenticated'));
        if (error) throw new ApiError(error.message ?? 'The stream failed.', error.http_code ?? 500, error.grpc_code);
        if (result) yield result;
      }
    }
  } catch (error) {
    throw signal.aborted || error instanceof ApiError ? error : unreachable();
  } finally {
    clearTimeout(timer);
    connection.abort();
  }
}
