import { Badge } from '@mantine/core';
import { Layers, Plus } from 'lucide-react';
import { useGet } from '@/api';
import { useCanSome } from '@/session';
import { Empty, GuardedButton, HealthBadge, Loaded, Page, Panel, plural, setPath } from '@/ui';
import { Entry, joined, List } from '@/ui/List';
import { type AppSet, describeGenerators, guardOf, problemsOf, projectOf } from './model';

const fields = [
  'metadata.name',
  'metadata.namespace',
  'spec.generators',
  'spec.template.spec.project',
  'spec.strategy.type',
  'status.conditions',
  'status.health',
  'status.resourcesCount',
]
  .map((field) => `items.${field}`)
  .join();

const problemsFirst = (a: AppSet, b: AppSet) => Math.sign(problemsOf(b).length) - Math.sign(problemsOf(a).length);

export function SetsPage() {
  const sets = useGet('/api/v1/applicationsets', { query: { fields } }, { refetchInterval: 5000 });
  return (
    <Page
      title="ApplicationSets"
      actions={
        <GuardedButton
          can={useCanSome('applicationsets', 'create')}
          to="/new-applicationset"
          leftSection={<Plus size={16} />}
        >
          New set
        </GuardedButton>
      }
    >
      <Panel flush>
        <Loaded query={sets}>
          {({ items }) => (
            <List
              items={items?.toSorted(problemsFirst)}
              words={(set) => [set.metadata?.namespace, set.metadata?.name, projectOf(set)]}
              empty={
                <Empty title="No ApplicationSets" icon={<Layers size={20} />}>
                  A set makes an Application for each folder, cluster or pull request, from one template.
                </Empty>
              }
            >
              {(set) => {
                const guard = guardOf(set);
                return (
                  <Entry
                    name={set.metadata?.name ?? ''}
                    to={setPath(set.metadata?.namespace, set.metadata?.name)}
                    detail={joined(
                      `From ${describeGenerators(set.spec?.generators).join(', ')}`,
                      `Project ${projectOf(set)}`,
                      set.spec?.strategy?.type === 'RollingSync' && 'Rolls out in steps',
                    )}
                    fault={
                      guard
                        ? `Deleting ${plural(guard.count, 'Application')} waits for approval.`
                        : problemsOf(set)[0]?.message
                    }
                    facts={
                      <>
                        <Badge>{plural(set.status?.resourcesCount ?? 0, 'Application')}</Badge>
                        <HealthBadge status={set.status?.health?.status} />
                      </>
                    }
                  />
                );
              }}
            </List>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
