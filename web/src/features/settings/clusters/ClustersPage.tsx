import { Badge } from '@mantine/core';
import { Server } from 'lucide-react';
import { useState } from 'react';
import { useParams } from 'react-router';
import { api, useAction, useGet } from '@/api';
import { ConfirmDelete, ConnectionBadge, Empty, Loaded, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { Action, AddButton, failureOf, SettingsPage } from '../parts';
import { scopedObject } from '../repositories/model';
import { ClusterDialog } from './ClusterDialog';
import { type Cluster, identify, ownServer } from './model';

export function ClustersPage() {
  const { server } = useParams();
  const clusters = useGet(
    '/api/v1/clusters',
    { query: { fields: '-items.info.apiVersions' } },
    { refetchInterval: 15_000 },
  );
  const [editing, setEditing] = useState<Cluster>();
  const [doomed, setDoomed] = useState<Cluster>();
  const reconnect = useAction(
    (cluster: Cluster) => api.POST('/api/v1/clusters/{id.value}/invalidate-cache', { params: identify(cluster) }),
    {
      success: 'Kedge connects anew, and reads the cluster again',
    },
  );
  const [rotating, setRotating] = useState<Cluster>();
  function menu(cluster: Cluster) {
    const object = scopedObject(cluster.project, cluster.server);
    return (
      <>
        <Action needs={['clusters', 'update', object]} onClick={() => setEditing(cluster)}>
          Edit
        </Action>
        <Action needs={['clusters', 'update', object]} onClick={() => reconnect.mutate(cluster)}>
          Reconnect
        </Action>
        {cluster.server !== ownServer && (
          <Action needs={['clusters', 'update', object]} onClick={() => setRotating(cluster)}>
            Rotate token
          </Action>
        )}
        <Action needs={['clusters', 'delete', object]} onClick={() => setDoomed(cluster)}>
          Remove
        </Action>
      </>
    );
  }
  const users = doomed?.info?.applicationsCount;
  return (
    <SettingsPage>
      <Panel
        flush
        title="Clusters"
        actions={
          <AddButton resource="clusters" onClick={() => setEditing({})}>
            Add cluster
          </AddButton>
        }
      >
        <Loaded query={clusters}>
          {({ items }) => (
            <List
              items={items}
              search={server}
              words={({ name, server, project, labels }) => [
                name,
                server,
                project,
                ...Object.entries(labels ?? {}).map((label) => label.join('=')),
              ]}
              empty={
                <Empty title="No clusters that you may see" icon={<Server size={20} />}>
                  Add one here, or with kedge cluster add CONTEXT.
                </Empty>
              }
            >
              {(each) => (
                <Entry
                  name={each.name || (each.server ?? '')}
                  detail={joined(
                    each.server,
                    each.info?.serverVersion && `Kubernetes ${each.info.serverVersion}`,
                    each.project && `Project ${each.project}`,
                    !!each.namespaces?.length && `Only ${each.namespaces.join(', ')}`,
                    ...Object.entries(each.labels ?? {}).map((label) => label.join('=')),
                  )}
                  fault={failureOf(each.info?.connectionState)}
                  facts={
                    <>
                      <Badge>{plural(each.info?.applicationsCount ?? 0, 'Application')}</Badge>
                      <ConnectionBadge status={each.info?.connectionState?.status} />
                    </>
                  }
                  menu={menu(each)}
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      {editing && <ClusterDialog stored={editing.server ? editing : undefined} onClose={() => setEditing(undefined)} />}
      {rotating && (
        <ConfirmDelete
          opened
          verb="Rotate"
          kind="the token of"
          name={rotating.name || (rotating.server ?? '')}
          onClose={() => setRotating(undefined)}
          onConfirm={() => api.POST('/api/v1/clusters/{id.value}/rotate-auth', { params: identify(rotating) })}
        >
          Kedge makes a new token for its ServiceAccount there, and deletes the old one. Whatever else uses the old one
          is locked out.
        </ConfirmDelete>
      )}
      {doomed && (
        <ConfirmDelete
          opened
          verb="Remove"
          kind="cluster"
          name={doomed.name || (doomed.server ?? '')}
          onClose={() => setDoomed(undefined)}
          onConfirm={() => api.DELETE('/api/v1/clusters/{id.value}', { params: identify(doomed) })}
        >
          Kedge forgets the credentials, labels and settings of {doomed.server}. Nothing in the cluster is deleted.
          {!!users && ` It is the destination of ${plural(users, 'Application')}.`} A set that generates from clusters
          deletes the Applications that it made for this one.
        </ConfirmDelete>
      )}
    </SettingsPage>
  );
}
