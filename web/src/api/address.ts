import { createQuerySerializer, defaultPathSerializer } from 'openapi-fetch';
import { baseUrl } from './page';

const serializeQuery = createQuerySerializer();

/** The full address of a route, for a download or a WebSocket. */
export function apiUrl(path: string, params: { path?: object; query?: object } = {}): string {
  const query = serializeQuery({ ...params.query });
  return baseUrl + defaultPathSerializer(path, { ...params.path }) + (query && `?${query}`);
}
