import { afterEach, expect, test, vi } from 'vitest';
import { follow } from './follow';

afterEach(() => vi.restoreAllMocks());

const events = (...data: object[]) => new Response(data.map((one) => `data: ${JSON.stringify(one)}\n\n`).join(''));

test('a stream outlasts a proxy in trouble and a renewed token, and ends when it is refused', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }).setTimerTickMode('nextTimerAsync');
  const page = (nextPageToken: string) => ({ result: { nextPageToken } });
  const fetched = vi.spyOn(globalThis, 'fetch');
  for (const reply of [
    new Response('<h1>Oops</h1>', { status: 500 }),
    new Response('', { status: 429 }),
    events(page('a'), page('b'), { error: { http_code: 401, grpc_code: 16 } }),
    events(page('c'), { error: { http_code: 403, grpc_code: 7, message: 'permission denied' } }),
  ]) {
    fetched.mockResolvedValueOnce(reply);
  }
  const seen: string[] = [];
  await follow('/api/kedge/v1/stream/summaries', {}, new AbortController().signal, {
    onMessage: ({ nextPageToken }, first) => seen.push(`${nextPageToken}${first ? ' first' : ''}`),
    onError: ({ message }) => seen.push(message),
  });
  expect(seen).toEqual([
    'The server answered with status 500.',
    'The server answered with status 429.',
    'a first',
    'b',
    'c first',
    'permission denied',
  ]);
});
