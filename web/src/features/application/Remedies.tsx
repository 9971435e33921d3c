import { Button, Group, Text } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, type To } from 'react-router';
import { api, useAction } from '@/api';
import { appPath, ConfirmDelete, GuardedButton } from '@/ui';
import { useAppCan, useScope, useSearchLink } from './context';
import { keyOf, type Ref } from './model/resources';
import { busy } from './model/sources';
import { ObjectList } from './ObjectList';
import { useRefresh } from './queries';

interface Props {
  reason?: string;
  message?: string;
  /** The end of the chain, unless that is the Application itself. */
  cause?: Ref & { to: To };
}

/** The actions that would help, for each reason that Explain gives. */
export function Remedies({ reason = '', message, cause }: Props) {
  const { app, name, appNamespace, openSync } = useScope();
  const link = useSearchLink();
  const can = { sync: useAppCan('sync'), update: useAppCan('update') };
  const refresh = useRefresh();
  const release = useAction(
    () => api.POST('/api/kedge/v1/applications/{name}/release', { params: { path: { name } }, body: { appNamespace } }),
    {
      success: 'Released the rollback',
    },
  );
  const go = (label: string, to: To) => (
    <Button size="xs" variant="default" component={Link} to={to}>
      {label}
    </Button>
  );
  const operation = go('See the operation', link({ view: 'operation' }));
  const diff = go('See the diff', link({ view: 'diff' }));
  const edit = (
    <GuardedButton size="xs" variant="default" can={can.update} to={`${appPath(appNamespace, name)}/edit`}>
      Edit the spec
    </GuardedButton>
  );
  const sync = (label: string) => (
    <GuardedButton
      size="xs"
      can={can.sync}
      blocked={busy(app)}
      onClick={() => {
        openSync();
      }}
    >
      {label}
    </GuardedButton>
  );
  const again = (
    <Button
      size="xs"
      loading={refresh.isPending}
      onClick={() => {
        refresh.mutate('hard');
      }}
    >
      Compare again
    </Button>
  );

  const remedies: Record<string, ReactNode> = {
    Approval: <Approve message={message} />,
    Error: (
      <>
        {edit}
        {again}
      </>
    ),
    Held: (
      <>
        {diff}
        <GuardedButton
          size="xs"
          can={can.sync}
          loading={release.isPending}
          onClick={() => {
            release.mutate();
          }}
        >
          Release the hold
        </GuardedButton>
      </>
    ),
    Hook: operation,
    OutOfSync: (
      <>
        {diff}
        {sync('Review and sync')}
      </>
    ),
    Suspended: edit,
    SyncFailed: (
      <>
        {operation}
        {sync('Sync again')}
      </>
    ),
    Syncing: operation,
    Unreconciled: again,
    Waiting: (
      <>
        {diff}
        {sync('Sync by hand')}
      </>
    ),
    Dependency: cause ? null : edit,
    Wave: operation,
  };
  return (
    <Group gap="xs">
      {remedies[reason]}
      {cause && (
        <Button
          size="xs"
          variant="light"
          component={Link}
          to={cause.to}
          rightSection={<ArrowRight size={14} />}
          maw="100%"
        >
          Open {cause.kind} {cause.name}
        </Button>
      )}
    </Group>
  );
}

function Approve({ message }: { message?: string }) {
  const { app, name, appNamespace } = useScope();
  // The list stays as it was when the dialog opened, and the server refuses if it has changed since.
  const [shown, setShown] = useState<typeof app>();
  const approve = () => {
    const { list } = JSON.parse(shown?.metadata?.annotations?.['kedge.dev/prune-guard'] ?? '{}') as { list?: string };
    return api.POST('/api/kedge/v1/applications/{name}/approve', {
      params: { path: { name } },
      body: { appNamespace, list },
    });
  };
  const waiting = (shown?.status?.resources ?? []).filter(
    (r) => r.requiresDeletionConfirmation && (r.requiresPruning || shown?.metadata?.deletionTimestamp),
  );
  return (
    <>
      <GuardedButton
        size="xs"
        color="red"
        can={useAppCan('update')}
        onClick={() => {
          setShown(app);
        }}
      >
        Review and approve
      </GuardedButton>
      {shown && (
        <ConfirmDelete
          opened
          onClose={() => {
            setShown(undefined);
          }}
          verb="Approve"
          kind="the deletions of"
          name={name}
          onConfirm={approve}
        >
          {waiting.length > 0 ? (
            <ObjectList title="Will be deleted" items={waiting.map((r) => ({ ...r, key: keyOf(r) }))} />
          ) : (
            <Text>{message}</Text>
          )}
        </ConfirmDelete>
      )}
    </>
  );
}
