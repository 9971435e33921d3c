import { Button, CloseButton, Text } from '@mantine/core';
import { ArrowRightLeft, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { get, useAction } from '@/api';
import { useCanSome } from '@/session';
import { GuardedButton } from '@/ui';
import classes from './applications.module.css';
import { BulkDialog, type Verb } from './BulkDialog';
import type { filterOf, Summary } from './listing';
import type { ViewProps } from './parts';

interface Props extends Pick<ViewProps, 'apps' | 'onSelect'> {
  filter: ReturnType<typeof filterOf>;
  total: number;
}

async function everyMatch(filter: Props['filter']) {
  const apps: Summary[] = [];
  let pageToken: string | undefined;
  do {
    const page = await get('/api/kedge/v1/summaries', { query: { ...filter, pageSize: 1000, pageToken } });
    apps.push(...(page.items ?? []));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return apps;
}

export function BulkBar({ apps, filter, total, onSelect }: Props) {
  const [job, setJob] = useState<{ verb: Verb; apps: Summary[] }>();
  const canSync = useCanSome('applications', 'sync');
  const selectAll = useAction(everyMatch);
  return (
    <>
      {apps.length > 0 && (
        <div className={classes.bulk} role="group" aria-label="Selected Applications">
          <Text fw={500}>{apps.length.toLocaleString('en')} selected</Text>
          {apps.length < total && (
            <Button
              variant="subtle"
              size="xs"
              loading={selectAll.isPending}
              onClick={() => selectAll.mutate(filter, { onSuccess: (all) => onSelect(all, true) })}
            >
              Select all {total.toLocaleString('en')}
            </Button>
          )}
          <Button
            variant="default"
            size="xs"
            leftSection={<RefreshCw size={14} />}
            onClick={() => setJob({ verb: 'Refresh', apps })}
          >
            Refresh
          </Button>
          <GuardedButton
            size="xs"
            can={canSync}
            leftSection={<ArrowRightLeft size={14} />}
            onClick={() => setJob({ verb: 'Sync', apps })}
          >
            Sync
          </GuardedButton>
          <CloseButton aria-label="Select none" onClick={() => onSelect(apps, false)} />
        </div>
      )}
      {job && <BulkDialog {...job} onDone={(done) => onSelect(done, false)} onClose={() => setJob(undefined)} />}
    </>
  );
}
