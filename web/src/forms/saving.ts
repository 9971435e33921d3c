import { useQuery } from '@tanstack/react-query';
import { ApiError, get, type GetPath, type Params, type Reply } from '@/api';
import { type Conflict, rebaseOrThrow } from './merge';

/** Reads what an edit starts from: never from the cache, and never again while the form is open. */
export function useOnce<P extends GetPath>(path: P, params: Params<P>) {
  return useQuery<Reply<P>>({
    queryKey: ['once', path, params],
    queryFn: () => get(path, params),
    staleTime: 'static',
    gcTime: 0,
  });
}

interface Edit<T> {
  start: T;
  draft: T;
  accepted: Conflict[];
  read: () => Promise<T>;
  /** The part of a stored object that `start` and `draft` have. */
  editable: (stored: T) => T;
  /** It may fail with the code Aborted if `stored` is no longer what is stored. */
  write: (stored: T, merged: T) => Promise<unknown>;
}

const aborted = 10;
const attempts = 4;

/** Saves the user's changes on top of those that others have made since the edit began. */
export async function saveEdit<T>({ start, draft, accepted, read, editable, write }: Edit<T>) {
  for (let attempt = 1; ; attempt++) {
    const stored = await read();
    try {
      return await write(stored, rebaseOrThrow(start, draft, editable(stored), accepted));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === aborted) || attempt === attempts) throw error;
    }
  }
}

/** For the failure of a create. The server's words for a name that is taken are about the CLI's flag. */
export const explainTaken = (what: string) => (error: Error) => {
  throw error.message.includes('upsert flag') ? new Error(`${what} exists already.`) : error;
};
