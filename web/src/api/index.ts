export { apiUrl } from './address';
export { api, get, sessionEvents } from './client';
export { useOutage } from './connection';
export { ApiError, Code, isTransient, messageOf } from './error';
export { anonymousNamespace, baseUrl, cspNonce } from './page';
export { queryClient, useAction, useGet } from './queries';
export { stream } from './stream';
export type { GetPath, Message, Params, Reply, Schema } from './types';
export { useWatch, type Watched } from './useWatch';
