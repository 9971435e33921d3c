import { Button } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { Link, useParams } from 'react-router';
import { ApiError, useWatch, type Watched } from '@/api';
import { Empty, Failure, HealthBadge, Loading, Page, SyncBadge } from '@/ui';
import { Causes } from './Causes';
import { ScopeContext } from './context';
import { ResourceDrawer } from './drawer/ResourceDrawer';
import { joinResources } from './model/resources';
import { grow } from './model/tree';
import type { Application, ApplicationTree } from './model/types';
import { Overview } from './Overview';
import { SyncDialog } from './sync/SyncDialog';
import { Toolbar } from './Toolbar';
import { useIsLocal } from './useIsLocal';
import { Views } from './Views';
import { watchesOf, type Named } from './watches';

const crumbs = [{ label: 'Applications', to: '/applications' }];

export function ApplicationPage() {
  const { name = '', namespace } = useParams();
  return <Loader key={`${namespace ?? ''}/${name}`} name={name} appNamespace={namespace} />;
}

function Loader({ name, appNamespace }: Named) {
  const watches = watchesOf({ name, appNamespace });
  const watched = useWatch(...watches.app, (_: { app?: Application; gone: boolean } | undefined, event) => ({
    app: event.application,
    gone: event.type === 'DELETED',
  }));
  const tree = useWatch(...watches.tree, (_: ApplicationTree | undefined, next) => next);
  const app = watched.data?.app;
  // The first watch is silent about an Application that is absent or forbidden, but the tree's is refused.
  // That also tells of a deletion which the first has missed.
  const refusal = [watched.error, tree.error].find((e) => e instanceof ApiError && [403, 404].includes(e.status));
  const error = refusal ?? watched.error;
  // The tree's watch also ends when the Application is made anew or moves to another project, so each gets one more try.
  const identity = app && !watched.data?.gone ? `${app.metadata?.uid} ${app.spec?.project}` : undefined;
  const retried = useRef<string>(undefined);
  const { refetch } = tree;
  useEffect(() => {
    if (!refusal || !identity || retried.current === identity) return;
    retried.current = identity;
    refetch();
  }, [refusal, identity, refetch]);
  const back = (
    <Button component={Link} to="/applications" variant="default" mt="md">
      All Applications
    </Button>
  );

  if (app && identity && !refusal) return <Details key={app.metadata?.uid} app={app} tree={tree} />;
  return (
    <Page title={name} crumbs={crumbs}>
      {watched.data?.gone ? (
        <Empty title={`${name} has been deleted`} icon={<Trash2 size={20} />}>
          {back}
        </Empty>
      ) : error ? (
        <Failure
          error={error}
          retry={() => {
            watched.refetch();
            tree.refetch();
          }}
        />
      ) : (
        <Loading />
      )}
    </Page>
  );
}

function Details({ app, tree }: { app: Application; tree: Watched<ApplicationTree> }) {
  const { name = '', namespace: appNamespace = '' } = app.metadata ?? {};
  const [syncing, setSyncing] = useState<{ keys?: string[] }>();
  const local = useIsLocal(app);
  const scope = useMemo(() => {
    const resources = joinResources(app.status?.resources ?? [], tree.data);
    const openSync = (keys?: string[]) => {
      setSyncing({ keys });
    };
    return { app, name, appNamespace, resources, branches: grow(resources.values()), local, openSync };
  }, [app, name, appNamespace, local, tree.data]);

  return (
    <ScopeContext value={scope}>
      <Page
        title={name}
        crumbs={crumbs}
        badges={
          <>
            <HealthBadge status={app.status?.health?.status} />
            <SyncBadge status={app.status?.sync?.status} />
          </>
        }
        actions={<Toolbar />}
      >
        <Causes />
        <Overview />
        <Views tree={tree} />
      </Page>
      <ResourceDrawer loading={tree.isPending} />
      {syncing && (
        <SyncDialog
          keys={syncing.keys}
          onClose={() => {
            setSyncing(undefined);
          }}
        />
      )}
    </ScopeContext>
  );
}
