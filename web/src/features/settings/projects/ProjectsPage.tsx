import { Badge } from '@mantine/core';
import { useGet } from '@/api';
import { Empty, Loaded, Panel, plural } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { AddButton, SettingsPage } from '../parts';
import { projectPath } from './model';

export function ProjectsPage() {
  const projects = useGet('/api/v1/projects', { query: { fields: 'items.metadata.name,items.spec' } });
  const counts = useGet('/api/kedge/v1/summaries', { query: { pageSize: 1 } }).data?.counts;
  const users = new Map(Object.entries(counts?.projects ?? {}));
  return (
    <SettingsPage>
      <Panel
        flush
        title="Projects"
        actions={
          <AddButton resource="projects" to="/settings/new-project">
            New project
          </AddButton>
        }
      >
        <Loaded query={projects}>
          {({ items }) => (
            <List
              items={items}
              words={({ metadata, spec }) => [metadata?.name, spec?.description]}
              empty={
                <Empty title="No projects that you may see">
                  A project limits where its Applications read from, and what they may deploy.
                </Empty>
              }
            >
              {({ metadata: { name = '' } = {}, spec = {} }) => (
                <Entry
                  name={name}
                  to={projectPath(name)}
                  detail={joined(
                    spec.description,
                    spec.sourceRepos?.includes('*')
                      ? 'Any repository'
                      : plural(spec.sourceRepos?.length ?? 0, 'source'),
                    plural(spec.destinations?.length ?? 0, 'destination'),
                    !!spec.roles?.length && plural(spec.roles.length, 'role'),
                    !!spec.syncWindows?.length && plural(spec.syncWindows.length, 'sync window'),
                  )}
                  facts={counts && <Badge>{plural(users.get(name) ?? 0, 'Application')}</Badge>}
                />
              )}
            </List>
          )}
        </Loaded>
      </Panel>
    </SettingsPage>
  );
}
