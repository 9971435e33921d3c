import { Anchor, Badge, SimpleGrid, Stack, Text } from '@mantine/core';
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { api, type Schema, useGet } from '@/api';
import { same } from '@/forms';
import { useCan, useUser } from '@/session';
import { Ago, ConfirmDelete, ExternalLink, Facts, GuardedButton, Loaded, Page, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { Chips, crumbsTo } from '../parts';
import { NewTokenDialog, TokenList } from '../Tokens';
import { parsePolicy, type Project, projectPath, type Role } from './model';

export function ProjectPage() {
  const { name = '' } = useParams();
  const navigate = useNavigate();
  const project = useGet('/api/v1/projects/{name}', { path: { name } });
  const counts = useGet('/api/kedge/v1/summaries', { query: { pageSize: 1, 'filter.projects': [name] } }).data?.counts;
  const users = counts?.total ?? 0;
  const [deleting, setDeleting] = useState(false);
  const [mayUpdate, mayDelete] = [useCan('projects', 'update', name), useCan('projects', 'delete', name)];
  const roles = project.data?.spec?.roles ?? [];
  async function remove() {
    await api.DELETE('/api/v1/projects/{name}', { params: { path: { name } } });
    await navigate('/settings/projects');
  }
  return (
    <Page
      title={name}
      crumbs={crumbsTo('projects')}
      description={project.data?.spec?.description}
      actions={
        project.data && (
          <>
            <GuardedButton
              variant="default"
              can={mayDelete}
              blocked={
                name === 'default'
                  ? 'The default project cannot be deleted.'
                  : users > 0 && `First move or delete its ${plural(users, 'Application')}.`
              }
              onClick={() => setDeleting(true)}
            >
              Delete
            </GuardedButton>
            <GuardedButton can={mayUpdate} to={`${projectPath(name)}/edit`} leftSection={<Pencil size={16} />}>
              Edit
            </GuardedButton>
          </>
        )
      }
    >
      <Loaded query={project}>
        {(found) => (
          <>
            <SimpleGrid cols={{ base: 1, md: 2 }}>
              <Bounds name={name} project={found} users={counts && users} />
            </SimpleGrid>
            <Windows name={name} windows={found.spec?.syncWindows} />
            {roles.map((role) => (
              <RolePanel key={role.name} project={name} role={role} />
            ))}
            {roles.length === 0 && (
              <Panel title="Roles">
                <Text c="dimmed">None. A role gives a group, or a pipeline's token, rights within this project.</Text>
              </Panel>
            )}
            <Events name={name} />
          </>
        )}
      </Loaded>
      <ConfirmDelete opened={deleting} onClose={() => setDeleting(false)} kind="project" name={name} onConfirm={remove}>
        The project goes, with {plural(roles.length, 'role')} and{' '}
        {plural(roles.flatMap((role) => role.jwtTokens ?? []).length, 'token')}. Repositories and clusters that are
        scoped to it stay registered.
      </ConfirmDelete>
    </Page>
  );
}

const kinds = (list: Schema<'v1alpha1ClusterResourceRestrictionItem'>[] | undefined) =>
  list?.map(({ group, kind, name }) => `${group ? `${group}/` : ''}${kind}${name ? ` named ${name}` : ''}`);

/** Nothing for an empty list, so that its line is left out. */
const some = (values: (string | undefined)[] | undefined) => !!values?.length && <Chips values={values} />;

function Bounds({ name, project: { spec = {}, metadata }, users }: { name: string; project: Project; users?: number }) {
  const details = useGet('/api/v1/projects/{name}/detailed', { path: { name } }).data;
  const links = useGet('/api/v1/projects/{name}/links', { path: { name } }).data?.items;
  const signers =
    spec.sourceIntegrity?.git?.policies?.flatMap(({ gpg }) => gpg?.keys ?? []) ??
    spec.signatureKeys?.map(({ keyID }) => keyID);
  return (
    <>
      <Panel title="Sources and destinations">
        <Facts
          items={[
            [
              'Used by',
              users !== undefined && (
                <Anchor component={Link} to={`/applications?proj=${encodeURIComponent(name)}`}>
                  {plural(users, 'Application')}
                </Anchor>
              ),
            ],
            ['Repositories', <Chips values={spec.sourceRepos} none="None" />],
            ['Its own repositories', some(details?.repositories?.map(({ repo }) => repo))],
            ['Signed by', some(signers)],
            [
              'Destinations',
              <Chips
                values={spec.destinations?.map(
                  (each) => `${each.namespace || '(no namespace)'} on ${each.name || each.server}`,
                )}
                none="None"
              />,
            ],
            [
              spec.permitOnlyProjectScopedClusters ? 'Only its own clusters' : 'Its own clusters',
              some(details?.clusters?.map((each) => each.name || each.server)),
            ],
            ['Applications kept in', some(spec.sourceNamespaces)],
            [
              'Acts as',
              some(
                spec.destinationServiceAccounts?.map(
                  (each) => `${each.defaultServiceAccount} in ${each.namespace} on ${each.server}`,
                ),
              ),
            ],
            ['Also has the rules of', some(details?.globalProjects?.map((global) => global.metadata?.name))],
            ['Labels', some(Object.entries(metadata?.labels ?? {}).map((label) => label.join('=')))],
            ...(links ?? []).map(({ title = '', url }): [string, ReactNode] => [title, <ExternalLink href={url} />]),
          ]}
        />
      </Panel>
      <Panel title="Kinds">
        <Facts
          items={[
            ['Cluster-wide', <Chips values={kinds(spec.clusterResourceWhitelist)} none="None" />],
            ['Except', some(kinds(spec.clusterResourceBlacklist))],
            [
              'In a namespace',
              <Chips
                values={kinds(spec.namespaceResourceWhitelist)}
                none={spec.namespaceResourceWhitelist ? 'None' : 'Any'}
              />,
            ],
            ['Except', some(kinds(spec.namespaceResourceBlacklist))],
            ['Orphans', spec.orphanedResources && (spec.orphanedResources.warn ? 'Shown, with a warning' : 'Shown')],
          ]}
        />
      </Panel>
    </>
  );
}

function Windows({ name, windows }: { name: string; windows: Schema<'v1alpha1SyncWindow'>[] | undefined }) {
  const active = useGet(
    '/api/v1/projects/{name}/syncwindows',
    { path: { name } },
    { enabled: !!windows?.length, refetchInterval: 30_000 },
  ).data?.windows;
  const covers = (label: string, patterns: string[] | undefined) =>
    patterns?.length ? [`${label} ${patterns.join(', ')}`] : [];
  return (
    <Panel flush title="Sync windows">
      <List
        items={windows}
        words={(each) => [each.kind, each.schedule, each.description]}
        empty={
          <Text c="dimmed" p="md">
            None of its own.
          </Text>
        }
      >
        {(each) => (
          <Entry
            name={`${each.kind === 'deny' ? 'Deny' : 'Allow'} for ${each.duration} from ${each.schedule} (${each.timeZone || 'UTC'})`}
            detail={joined(
              each.description,
              [
                ...covers('Applications', each.applications),
                ...covers('namespaces', each.namespaces),
                ...covers('clusters', each.clusters),
              ].join(each.andOperator ? ' and ' : ' or '),
              each.manualSync && 'Lets manual syncs through',
            )}
            facts={
              active?.some((open) => same(open, each)) && (
                <Badge c="var(--k-warn)" bg="var(--k-warn-bg)" bd={0}>
                  Active now
                </Badge>
              )
            }
          />
        )}
      </List>
    </Panel>
  );
}

function RolePanel({
  project,
  role: { name: role = '', description, groups, policies, jwtTokens },
}: {
  project: string;
  role: Role;
}) {
  const [creating, setCreating] = useState(false);
  const mayUpdate = useCan('projects', 'update', project);
  const mine = useUser().groups ?? [];
  // A role's members may manage its tokens.
  const can = groups?.some((group) => mine.includes(group.replace(/^"|"$/g, ''))) ? { allowed: true } : mayUpdate;
  const rights = policies?.map((line) => {
    const parsed = parsePolicy(project, role, line);
    return parsed ? `${parsed.effect} ${parsed.action} on ${parsed.resource} ${parsed.object}` : line;
  });
  return (
    <Panel
      flush
      title={`Role ${role}`}
      actions={
        <GuardedButton size="xs" fz="sm" variant="default" can={can} onClick={() => setCreating(true)}>
          New token
        </GuardedButton>
      }
    >
      <Stack p="md" style={{ borderBottom: '1px solid var(--k-border)' }}>
        <Facts
          items={[
            ['Description', description],
            ['Groups', <Chips values={groups} none="None" />],
            ['Permissions', <Chips values={rights} none="None" />],
          ]}
        />
      </Stack>
      <TokenList
        owner={role}
        can={can}
        tokens={jwtTokens?.map(({ id, iat, exp }) => ({ id, issuedAt: iat, expiresAt: exp }))}
        revoke={({ id, issuedAt }) =>
          api.DELETE('/api/v1/projects/{project}/roles/{role}/token/{iat}', {
            params: { path: { project, role, iat: String(issuedAt) }, query: { id } },
          })
        }
      />
      {creating && (
        <NewTokenDialog
          owner={role}
          onClose={() => setCreating(false)}
          create={(body) =>
            api.POST('/api/v1/projects/{project}/roles/{role}/token', { params: { path: { project, role } }, body })
          }
        />
      )}
    </Panel>
  );
}

function Events({ name }: { name: string }) {
  const events = useGet('/api/v1/projects/{name}/events', { path: { name } });
  return (
    <Panel flush title="Recent changes">
      <Loaded query={events}>
        {({ items }) => (
          <List
            items={items?.toSorted((a, b) => (b.lastTimestamp ?? '').localeCompare(a.lastTimestamp ?? ''))}
            words={(event) => [event.message]}
            empty={
              <Text c="dimmed" p="md">
                None that Kubernetes still remembers.
              </Text>
            }
          >
            {(event) => (
              <Entry
                name={event.message ?? ''}
                facts={
                  <Text size="xs" c="dimmed">
                    <Ago time={event.lastTimestamp} />
                  </Text>
                }
              />
            )}
          </List>
        )}
      </Loaded>
    </Panel>
  );
}
