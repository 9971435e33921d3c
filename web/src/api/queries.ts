import { notifications } from '@mantine/notifications';
import { keepPreviousData, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { get } from './client';
import { reportOutage } from './connection';
import { isCutOff, isTransient } from './error';
import type { GetPath, Params, Reply } from './types';

export const queryClient = new QueryClient({
  // The browser's own idea of being online says nothing of a server on a private network.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

// Unavailable, from the server itself, is about a cluster or a repository, and belongs to the view that asked.
const cache = queryClient.getQueryCache();
cache.subscribe(() => {
  const cutOff = cache.getAll().find((query) => query.getObserversCount() > 0 && isCutOff(query.state.error));
  reportOutage(cache, cutOff?.state.error?.message);
});

interface GetOptions {
  enabled?: boolean;
  refetchInterval?: number | false;
  staleTime?: number;
  /** Shows the last answer while that for new parameters loads. */
  keepPrevious?: boolean;
}

export function useGet<P extends GetPath>(path: P, params?: Params<P>, options: GetOptions = {}) {
  const { keepPrevious, refetchInterval = false, ...rest } = options;
  return useQuery<Reply<P>>({
    ...rest,
    queryKey: [path, params],
    queryFn: ({ signal }) => get(path, params, signal),
    refetchInterval: (query) => (isTransient(query.state.error) ? 3000 : refetchInterval),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

interface ActionOptions<Result, Input> {
  /** A toast for when it has worked. */
  success?: string;
  onSuccess?: (result: Result, input: Input) => unknown;
  /** The caller shows the error itself. */
  quiet?: boolean;
}

/** A write. It tells the user how it went, and has the page read again what it shows. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { success, onSuccess, quiet }: ActionOptions<Result, Input> = {},
) {
  return useMutation({
    mutationFn: (input: Input) => run(input),
    onMutate: () => location.pathname,
    async onSuccess(result, input, page) {
      if (success) notifications.show({ color: 'teal', message: success, role: 'status' });
      await onSuccess?.(result, input);
      // A page that is being left may still be drawn, and would ask for what has just been deleted.
      void queryClient.invalidateQueries({ refetchType: location.pathname === page ? 'active' : 'none' });
    },
    onError(error) {
      if (!quiet)
        notifications.show({ color: 'red', title: 'That did not work', message: error.message, autoClose: 15_000 });
    },
  });
}
