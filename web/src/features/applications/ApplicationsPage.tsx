import { Button, Group, Text } from '@mantine/core';
import { ChevronLeft, ChevronRight, Plus, SearchX } from 'lucide-react';
import { useCallback, useState } from 'react';
import { useSearchParams } from 'react-router';
import { useWatch } from '@/api';
import { useCanSome } from '@/session';
import { Empty, GuardedButton, Loaded, Page, Panel, plural, useSetParams } from '@/ui';
import { BulkBar } from './BulkBar';
import { Counts } from './Counts';
import { Filters, sorts } from './Filters';
import { applyChanges, filterNames, filterOf, idOf, type Listing, type Summary } from './listing';
import { Rows } from './Rows';
import { Start } from './Start';
import { Tiles } from './Tiles';

const pageSize = 50;
const none = new Map<string, Summary>();

/** State that starts again whenever `key` changes. */
function useStateFor<T>(key: string, initial: T) {
  const [held, hold] = useState({ key, value: initial });
  if (held.key !== key) hold({ key, value: initial });
  const update = useCallback((change: (old: T) => T) => hold((old) => ({ ...old, value: change(old.value) })), []);
  return [held.key === key ? held.value : initial, update] as const;
}

export function ApplicationsPage() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const filter = filterOf(params);
  const sort = sorts.find(({ value }) => value === params.get('sort'))?.value ?? 'problems';
  const [tokens, setTokens] = useStateFor<string[]>(JSON.stringify([filter, sort]), []);
  // What a filter has hidden must not be synced unseen.
  const [selected, setSelected] = useStateFor(JSON.stringify(filter), none);
  const select = useCallback(
    (apps: Summary[], on: boolean) =>
      setSelected((old) => {
        const next = new Map(old);
        apps.forEach((app) => (on ? next.set(idOf(app), app) : next.delete(idOf(app))));
        return next;
      }),
    [setSelected],
  );
  const query = { ...filter, sort, pageSize, pageToken: tokens.at(-1) };
  const listing = useWatch('/api/kedge/v1/stream/summaries', { query }, applyChanges, { keepPrevious: true });
  const counts = listing.data?.counts;
  const filtered = filterNames.some((name) => params.get(name));
  const clear = () => setParams(Object.fromEntries(filterNames.map((name) => [name, ''])));
  const canCreate = useCanSome('applications', 'create');
  const create = (
    <GuardedButton to="/new-application" can={canCreate} leftSection={<Plus size={16} />}>
      New application
    </GuardedButton>
  );

  if (counts && !counts.total && !filtered && !listing.isPlaceholderData && !listing.error) {
    return (
      <Page title="Applications">
        <Start create={create} />
      </Page>
    );
  }
  const View = params.get('view') === 'tiles' ? Tiles : Rows;
  return (
    <Page title="Applications" actions={create}>
      <Counts counts={counts} health={filter['filter.health']} sync={filter['filter.sync']} />
      <Filters counts={counts} filter={filter} sort={sort} onClear={filtered ? clear : undefined} />
      <Loaded query={listing}>
        {(data) => (
          <>
            {data.items.length > 0 ? (
              <View apps={data.items} selected={selected} onSelect={select} />
            ) : (
              <Panel>
                <Empty
                  title={tokens.length > 0 ? 'This page is now empty' : 'No Application matches'}
                  icon={<SearchX size={20} />}
                />
              </Panel>
            )}
            <Pager listing={data} page={tokens.length} busy={listing.isPlaceholderData} onTurn={setTokens} />
          </>
        )}
      </Loaded>
      {/* The key drops a "Select all" that is still loading when the filter changes. */}
      <BulkBar
        key={JSON.stringify(filter)}
        apps={[...selected.values()]}
        filter={filter}
        total={counts?.total ?? 0}
        onSelect={select}
      />
    </Page>
  );
}

interface PagerProps {
  listing: Listing;
  page: number;
  busy: boolean;
  onTurn: (change: (tokens: string[]) => string[]) => void;
}

function Pager({ listing: { counts, nextPageToken }, page, busy, onTurn }: PagerProps) {
  const turn = (change: (tokens: string[]) => string[]) => {
    if (busy) return;
    onTurn(change);
    scrollTo(0, 0);
  };
  return (
    <Group justify="space-between">
      <Text c="dimmed" role="status">
        {plural(counts.total ?? 0, 'Application')}
      </Text>
      {(page > 0 || nextPageToken) && (
        <Group gap="xs">
          <Text c="dimmed">
            Page {page + 1} of {Math.max(page + 1, Math.ceil((counts.total ?? 0) / pageSize))}
          </Text>
          <Button
            variant="default"
            size="xs"
            leftSection={<ChevronLeft size={14} />}
            disabled={page === 0}
            onClick={() => turn((tokens) => tokens.slice(0, -1))}
          >
            Previous
          </Button>
          <Button
            variant="default"
            size="xs"
            rightSection={<ChevronRight size={14} />}
            disabled={!nextPageToken}
            onClick={() => turn((tokens) => [...tokens, nextPageToken!])}
          >
            Next
          </Button>
        </Group>
      )}
    </Group>
  );
}
