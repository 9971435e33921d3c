import createClient from 'openapi-fetch';
import { apiUrl } from './address';
import { refusal, unreachable } from './error';
import { takeOver } from './headStart';
import { baseUrl } from './page';
import type { paths } from './schema';
import type { GetPath, Params, Reply } from './types';

/** Says "unauthenticated" when the server no longer takes the session. */
export const sessionEvents = new EventTarget();

/** Like fetch, but anything other than success is an ApiError. */
export async function send(request: Request): Promise<Response> {
  if (request.method !== 'GET') {
    // The server asks it even of a DELETE with no body.
    request.headers.set('Content-Type', 'application/json');
  }
  const response = await takeOver(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401) sessionEvents.dispatchEvent(new Event('unauthenticated'));
  throw refusal(response.status, await response.text());
}

export const api = createClient<paths>({ baseUrl, fetch: send });

export async function get<P extends GetPath>(path: P, params?: Params<P>, signal?: AbortSignal): Promise<Reply<P>> {
  const response = await send(new Request(apiUrl(path, params), { signal }));
  return (await response.json()) as Reply<P>;
}
