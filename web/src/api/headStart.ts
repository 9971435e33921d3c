/** A stream that nobody has taken over by then gives its connection up. */
const patience = 10_000;

const waiting = new Map<string, { response: Promise<Response>; connection: AbortController }>();

/** Begins a GET that the page is about to make. */
export function headStart(url: string, headers?: HeadersInit): Promise<Response> {
  const connection = new AbortController();
  const request = new Request(url, { headers, signal: connection.signal });
  const response = fetch(request);
  // The error belongs to whoever takes it over.
  response.catch(() => {});
  waiting.set(request.url, { response, connection });
  setTimeout(() => waiting.delete(request.url) && connection.abort(), patience);
  return response;
}

/** Like fetch, but the first GET of an address that has a head start takes that over. */
export function takeOver(request: Request): Promise<Response> {
  const begun = request.method === 'GET' && !request.signal.aborted && waiting.get(request.url);
  if (!begun) return fetch(request);
  waiting.delete(request.url);
  const { signal } = request;
  signal.addEventListener('abort', () => begun.connection.abort(signal.reason));
  return begun.response;
}
