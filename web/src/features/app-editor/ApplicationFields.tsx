import { Stack } from '@mantine/core';
import { useGet } from '@/api';
import {
  Cards,
  CheckField,
  Cursor,
  Fields,
  MapField,
  More,
  NumberField,
  Rows,
  Section,
  SelectField,
  SuggestField,
  TagsField,
  TextField,
} from '@/forms';
import { useClusters, useProjectNames } from '@/forms/suggestions';
import { useSettings } from '@/session';
import { type Application, automation, cascade, sourceList, sourcesOf, type Spec, syncOption } from './model';
import { SourceFields } from './SourceFields';

export function ApplicationFields({ draft, stored }: { draft: Cursor<Application>; stored?: Application }) {
  const { appsInAnyNamespaceEnabled, controllerNamespace } = useSettings();
  const metadata = draft.exact('metadata');
  const spec = draft.exact('spec');
  const several = sourcesOf(spec.value).length > 1;
  return (
    <>
      <Section title="General" about="The project limits where an Application may read from, and what it may deploy.">
        <Fields>
          <TextField
            of={metadata.at('name')}
            label="Name"
            required
            disabled={!!stored}
            maxLength={253}
            pattern="[a-z0-9]([a-z0-9.\-]*[a-z0-9])?"
            title="Lower-case letters, digits, dashes and dots"
          />
          <SuggestField of={spec.at('project')} label="Project" placeholder="default" suggestions={useProjectNames()} />
          {appsInAnyNamespaceEnabled && (
            <TextField
              of={metadata.at('namespace')}
              label="Kept in namespace"
              placeholder={controllerNamespace}
              disabled={!!stored}
            />
          )}
        </Fields>
      </Section>
      <Section
        title="Source"
        about="Where the manifests come from. If two sources have the same object, the later one wins."
      >
        <Cards of={sourceList(spec)} noun="source" ordered>
          {(source) => <SourceFields source={source} several={several} app={draft.value ?? {}} stored={stored} />}
        </Cards>
      </Section>
      <Section title="Destination" about="The namespace is for objects that name none.">
        <Destination spec={spec} />
      </Section>
      <Section title="Sync" about="When and how the cluster is brought in line with the source.">
        <SyncPolicy spec={spec} />
        <CheckField
          of={cascade(metadata.at('finalizers'))}
          label="Delete the objects with the Application"
          description="Also when it is deleted by kubectl, or pruned by a parent."
        />
        <SyncOptions spec={spec} />
      </Section>
      <Section title="Details" about="The YAML has every other field, and the form leaves those as they are.">
        <MapField of={metadata.at('labels')} label="Labels" noun="label" />
        <MapField of={metadata.at('annotations')} label="Annotations" noun="annotation" />
        <Rows of={spec.at('info')} label="Notes and links" noun="note">
          {(row) => (
            <>
              <TextField of={row.at('name')} label="Title" required withAsterisk={false} />
              <TextField of={row.at('value')} label="Text or link" />
            </>
          )}
        </Rows>
        <Rows of={spec.at('ignoreDifferences')} label="Differences to ignore" noun="rule">
          {(row) => (
            <>
              <TextField of={row.at('group')} label="Group" />
              <TextField of={row.at('kind')} label="Kind" required withAsterisk={false} />
              <TextField of={row.at('name')} label="Object" placeholder="Any" />
              <TagsField of={row.at('jsonPointers')} label="JSON pointers" placeholder="/spec/replicas" />
            </>
          )}
        </Rows>
      </Section>
    </>
  );
}

function Destination({ spec }: { spec: Cursor<Spec> }) {
  const destination = spec.exact('destination');
  const { name, server, namespace } = destination.value ?? {};
  const clusters = useClusters();
  const chosen = clusters.find((each) => (server ? each.server === server : each.name === name));
  const cluster = new Cursor(server || name, (text = '') =>
    destination.set({
      ...(text && (text.includes('://') ? { server: text } : { name: text })),
      ...(namespace && { namespace }),
    }),
  );
  const inUse = useGet(
    '/api/kedge/v1/summaries',
    { query: { pageSize: 1, 'filter.clusters': [chosen?.name ?? ''] } },
    { enabled: !!chosen },
  ).data?.counts?.namespaces;
  return (
    <Fields>
      <SuggestField
        of={cluster}
        label="Cluster"
        required
        description={(server ? chosen?.name : chosen?.server) ?? 'Its name, or the address of its API server'}
        suggestions={clusters.map((each) => each.name || each.server)}
      />
      <SuggestField
        of={destination.at('namespace')}
        label="Namespace"
        suggestions={chosen?.namespaces?.length ? chosen.namespaces : Object.keys(inUse ?? {})}
      />
    </Fields>
  );
}

function flag(spec: Cursor<Spec>, name: string) {
  const option = syncOption(spec.at('syncPolicy').at('syncOptions'), name);
  return new Cursor(option.value === 'true', (on) => option.set(on ? 'true' : undefined));
}

function SyncPolicy({ spec }: { spec: Cursor<Spec> }) {
  const automatic = automation(spec);
  const automated = spec.at('syncPolicy').exact('automated');
  return (
    <>
      <CheckField of={automatic} label="Sync automatically" description="Whenever the source changes." />
      {automatic.value && (
        <Stack gap="sm" ml={32}>
          <CheckField
            of={automated.at('prune')}
            label="Prune"
            description="Delete objects that have left the source."
          />
          <CheckField
            of={automated.at('selfHeal')}
            label="Self-heal"
            description="Undo changes that are made in the cluster."
          />
          <CheckField
            of={automated.at('allowEmpty')}
            label="Allow an empty source"
            description="Prune even if no object is left."
          />
        </Stack>
      )}
      <CheckField of={flag(spec, 'CreateNamespace')} label="Create the namespace" />
    </>
  );
}

const flags = {
  ServerSideApply: 'Apply on the server side',
  ApplyOutOfSyncOnly: 'Apply only what differs',
  PruneLast: 'Prune after the last wave',
  RespectIgnoreDifferences: 'Keep ignored fields',
  SkipDryRunOnMissingResource: 'Start although a kind is missing',
  FailOnSharedResource: "Fail on another's object",
  Replace: 'Replace, rather than patch',
};

const removal = { '': 'Go ahead', confirm: 'Wait for approval', false: 'Never' };

function SyncOptions({ spec }: { spec: Cursor<Spec> }) {
  const options = spec.at('syncPolicy').at('syncOptions');
  const retry = spec.at('syncPolicy').at('retry');
  return (
    <More
      label="More sync options"
      used={!!retry.value || options.value?.some((option) => option !== 'CreateNamespace=true')}
    >
      <Fields>
        {Object.entries(flags).map(([name, label]) => (
          <CheckField key={name} of={flag(spec, name)} label={label} description={name} />
        ))}
      </Fields>
      <Fields>
        <SelectField of={syncOption(options, 'Prune')} label="Prunes" choices={removal} />
        <SelectField of={syncOption(options, 'Delete')} label="Deletions with the Application" choices={removal} />
        <NumberField of={spec.at('revisionHistoryLimit')} label="Deployments to remember" placeholder="10" />
      </Fields>
      <Fields>
        <NumberField of={retry.at('limit')} label="Retries" allowNegative description="-1 is no limit." />
        <TextField of={retry.at('backoff').at('duration')} label="First wait" placeholder="5s" />
        <TextField of={retry.at('backoff').at('maxDuration')} label="Longest wait" placeholder="3m" />
      </Fields>
    </More>
  );
}
