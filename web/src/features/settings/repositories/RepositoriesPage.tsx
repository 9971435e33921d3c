import { Badge, Button } from '@mantine/core';
import { GitBranch, KeyRound, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { api, get, useAction, useGet } from '@/api';
import { ConfirmDelete, ConnectionBadge, Empty, Loaded, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { Action, AddButton, failureOf, SettingsPage } from '../parts';
import { type Repository, scopedObject } from './model';
import { RepositoryDialog, type Target } from './RepositoryDialog';

const typeOf = ({ type, enableOCI }: Repository) =>
  type === 'helm' ? (enableOCI ? 'Helm, in a registry' : 'Helm') : type === 'oci' ? 'OCI' : 'Git';

export function RepositoriesPage() {
  const repositories = useGet('/api/v1/repositories', undefined, { refetchInterval: 15_000 });
  const templates = useGet('/api/v1/repocreds');
  const retest = useAction(() => get('/api/v1/repositories', { query: { forceRefresh: true } }));
  const [editing, setEditing] = useState<Target>();
  const [doomed, setDoomed] = useState<Target>();
  const menu = (target: Target) => (
    <>
      <Action
        needs={['repositories', 'update', scopedObject(target.project, target.repo)]}
        onClick={() => setEditing(target)}
      >
        Edit
      </Action>
      <Action
        needs={['repositories', 'delete', scopedObject(target.project, target.repo)]}
        onClick={() => setDoomed(target)}
      >
        Remove
      </Action>
    </>
  );
  return (
    <SettingsPage>
      <Panel
        flush
        title="Repositories"
        actions={
          <>
            {!!repositories.data?.items?.length && (
              <Button
                size="xs"
                fz="sm"
                variant="default"
                leftSection={<RefreshCw size={14} />}
                loading={retest.isPending}
                onClick={() => retest.mutate()}
              >
                Test all
              </Button>
            )}
            <AddButton resource="repositories" onClick={() => setEditing({ template: false })}>
              Add repository
            </AddButton>
          </>
        }
      >
        <Loaded query={repositories}>
          {({ items }) => (
            <List
              items={items}
              words={({ repo, name, project }) => [repo, name, project]}
              empty={
                <Empty title="No repositories" icon={<GitBranch size={20} />}>
                  A public repository needs no entry. Add one that needs credentials, or that you want suggested.
                </Empty>
              }
            >
              {(each) => (
                <Entry
                  name={each.repo ?? ''}
                  detail={joined(
                    typeOf(each),
                    each.name,
                    each.project && `Project ${each.project}`,
                    each.inheritedCreds && "A template's credentials",
                  )}
                  fault={failureOf(each.connectionState)}
                  facts={
                    <>
                      {each.insecure && <Badge>Host not verified</Badge>}
                      <ConnectionBadge status={each.connectionState?.status} />
                    </>
                  }
                  menu={menu({ repo: each.repo, project: each.project, template: false })}
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      <Panel
        flush
        title="Credential templates"
        actions={
          <AddButton quiet resource="repositories" onClick={() => setEditing({ template: true })}>
            Add template
          </AddButton>
        }
      >
        <Loaded query={templates}>
          {({ items }) => (
            <List
              items={items}
              words={({ url }) => [url]}
              empty={
                <Empty title="No templates" icon={<KeyRound size={20} />}>
                  A template lends its credentials to every repository below an address, such as those of one
                  organization.
                </Empty>
              }
            >
              {({ url = '', username }) => (
                <Entry name={url} detail={username && `As ${username}`} menu={menu({ repo: url, template: true })} />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
      {editing && <RepositoryDialog target={editing} onClose={() => setEditing(undefined)} />}
      {doomed && <Removal target={doomed} onClose={() => setDoomed(undefined)} />}
    </SettingsPage>
  );
}

function Removal({ target: { repo = '', project, template }, onClose }: { target: Target; onClose: () => void }) {
  const query = { pageSize: 1, 'filter.repos': [repo], 'filter.projects': project ? [project] : undefined };
  const users = useGet('/api/kedge/v1/summaries', { query }, { enabled: !template }).data?.counts?.total;
  const remove = () =>
    template
      ? api.DELETE('/api/v1/repocreds/{url}', { params: { path: { url: repo } } })
      : api.DELETE('/api/v1/repositories/{repo}', { params: { path: { repo }, query: { appProject: project } } });
  return (
    <ConfirmDelete
      opened
      verb="Remove"
      kind={template ? 'template' : 'repository'}
      name={repo.split(/[/:]/).findLast(Boolean) ?? repo}
      onClose={onClose}
      onConfirm={remove}
    >
      <div style={{ overflowWrap: 'anywhere' }}>
        Kedge forgets the credentials and settings of <b>{repo}</b>.{' '}
        {template
          ? 'Repositories below it that have none of their own lose them.'
          : 'Nothing in the repository changes.'}
        {!!users && ` It is a source of ${plural(users, 'Application')}, which will fail to compare if it is private.`}
      </div>
    </ConfirmDelete>
  );
}
