import { Anchor } from '@mantine/core';
import { Link } from 'react-router';
import { useGet } from '@/api';
import { Warning } from '@/forms';
import { appPath, setPath } from '@/ui';
import { type Application, isAutomated, sourcesOf } from './model';

/** Says so if a set or a parent writes this Application, and will undo an edit. */
export function RevertWarning({ app }: { app: Application }) {
  const { name, namespace, ownerReferences, annotations } = app.metadata ?? {};
  const graph = useGet('/api/kedge/v1/graph', { query: { name, appNamespace: namespace } });
  const set = ownerReferences?.find((owner) => owner.kind === 'ApplicationSet')?.name;
  if (set)
    return (
      <BySet
        namespace={namespace}
        name={set}
        visible={!!graph.data?.nodes?.some((node) => node.id === `ApplicationSet/${namespace}/${set}`)}
      />
    );
  if (graph.isPending) return null;
  const edge = graph.data?.edges?.find(
    ({ to, type }) => type === 'deploys' && to === `Application/${namespace}/${name}`,
  );
  const parent = graph.data?.nodes?.find((node) => node.id === edge?.from);
  if (parent) return <ByParent namespace={parent.appNamespace} name={parent.name ?? ''} />;
  // The graph has no edge from a parent that the user may not see, nor from an Application to itself.
  const [owner, , tracked] = annotations?.['argocd.argoproj.io/tracking-id']?.split(':') ?? [];
  if (tracked !== `${namespace}/${name}`) return null;
  return (
    <Warning title="This edit will not last">
      This Application comes from Git, through the Application {owner}, whose next sync undoes an edit. Change it in Git
      instead.
    </Warning>
  );
}

function BySet({ namespace, name, visible }: { namespace?: string; name: string; visible: boolean }) {
  const query = { appsetNamespace: namespace, fields: 'spec.syncPolicy,spec.ignoreApplicationDifferences' };
  const spec = useGet('/api/v1/applicationsets/{name}', { path: { name }, query }, { enabled: visible }).data?.spec;
  const link = visible ? (
    <Anchor component={Link} to={setPath(namespace, name)}>
      {name}
    </Anchor>
  ) : (
    name
  );
  const policy = spec?.syncPolicy?.applicationsSync ?? '';
  if (['create-only', 'create-delete'].includes(policy)) {
    return (
      <Warning title="A set made this Application">
        The ApplicationSet {link} has the policy {policy}. An edit lasts, unless the controller overrides sets'
        policies.
      </Warning>
    );
  }
  return (
    <Warning title="This edit will not last">
      The ApplicationSet {link} writes this Application, and undoes an edit at once
      {spec?.ignoreApplicationDifferences?.length ? ', except in the fields of its ignoreApplicationDifferences' : ''}.
      Change the set instead.
    </Warning>
  );
}

function ByParent({ namespace, name }: { namespace?: string; name: string }) {
  const spec = useGet('/api/v1/applications/{name}', {
    path: { name },
    query: { appNamespace: namespace, fields: 'spec' },
  }).data?.spec;
  const heals = isAutomated(spec) && spec?.syncPolicy?.automated?.selfHeal;
  const [source, ...others] = sourcesOf(spec);
  return (
    <Warning title="This edit will not last">
      The Application{' '}
      <Anchor component={Link} to={appPath(namespace, name)}>
        {name}
      </Anchor>{' '}
      deploys this one, and undoes an edit of any field that it sets{' '}
      {heals ? 'at once, since it heals itself' : 'at its next sync'}. Change it in{' '}
      {source?.path && others.length === 0 ? `${source.path} of ${source.repoURL}` : 'Git'} instead.
    </Warning>
  );
}
