import { type Schema, useGet } from '@/api';
import {
  Cards,
  CheckField,
  Cursor,
  Fields,
  MapField,
  More,
  Rows,
  Section,
  SelectField,
  SuggestField,
  TagsField,
  TextField,
} from '@/forms';
import { useClusters, useRepositories } from '@/forms/suggestions';
import { type Project, type ProjectSpec, renamed } from './model';
import { RoleFields } from './RoleFields';

const needed = { required: true, withAsterisk: false };

export function ProjectFields({ draft, stored }: { draft: Cursor<Project>; stored?: Project }) {
  const metadata = draft.exact('metadata');
  const spec = draft.exact('spec');
  const project = metadata.value?.name ?? '';
  const name = new Cursor(project, (next = '') => {
    const roles = spec.value?.roles?.map((role) => renamed(role, project, next));
    draft.set({ metadata: { ...metadata.value, name: next }, spec: { ...spec.value, ...(roles && { roles }) } });
  });
  return (
    <>
      <Section title="General" about="A new project permits nothing until you add a source and a destination.">
        <Fields>
          <TextField
            of={name}
            label="Name"
            required
            disabled={!!stored}
            pattern="[a-z0-9]([a-z0-9.\-]*[a-z0-9])?"
            title="Lower-case letters, digits, dashes and dots"
          />
          <TextField of={spec.at('description')} label="Description" />
        </Fields>
        <MapField of={metadata.at('labels')} label="Labels" noun="label" />
      </Section>
      <Section
        title="Sources"
        about="Where Applications may read from. A * matches within one step of a path, ** across them, and a leading ! forbids."
      >
        <Sources spec={spec} />
      </Section>
      <Section title="Destinations" about="Where Applications may deploy to. Patterns work here too.">
        <Destinations spec={spec} />
      </Section>
      <Section title="Kinds" about="What Applications may deploy. Leave the group empty for Kubernetes' core kinds.">
        <Kinds
          of={spec.at('clusterResourceWhitelist')}
          label="Permitted cluster-wide"
          noun="cluster-wide kind"
          hint="With none listed, none is permitted."
          named
        />
        <Kinds
          of={spec.at('namespaceResourceWhitelist')}
          label="Permitted in a namespace"
          noun="namespaced kind"
          // The server keeps a list that is stored empty.
          hint={
            stored?.spec?.namespaceResourceWhitelist?.length === 0
              ? 'This project permits none. List * and * to permit all.'
              : 'With none listed, all are permitted.'
          }
        />
        <Kinds
          of={spec.at('clusterResourceBlacklist')}
          label="Forbidden cluster-wide"
          noun="forbidden cluster-wide kind"
          named
        />
        <Kinds
          of={spec.at('namespaceResourceBlacklist')}
          label="Forbidden in a namespace"
          noun="forbidden namespaced kind"
        />
        <Orphans of={spec.exact('orphanedResources')} />
      </Section>
      <Section
        title="Roles"
        about="Rights within this project, for groups of your identity provider and for tokens. Removing or renaming a role ends its tokens."
      >
        <Cards of={spec.at('roles')} noun="role">
          {(role) => <RoleFields project={project} role={role} />}
        </Cards>
      </Section>
      <Section
        title="Sync windows"
        about="An active deny window blocks syncs. If allow windows cover an Application, one of them must be active."
      >
        <Cards of={spec.at('syncWindows')} noun="window" blank={{ kind: 'deny', applications: ['*'] }}>
          {(each) => <Window of={each} />}
        </Cards>
      </Section>
    </>
  );
}

function Sources({ spec }: { spec: Cursor<ProjectSpec> }) {
  const repositories = useRepositories().map(({ repo }) => repo);
  const keys = useGet('/api/v1/gpgkeys').data?.items?.map(({ keyID }) => keyID);
  const signatureKeys = spec.at('signatureKeys');
  const signers = new Cursor(
    signatureKeys.value?.map(({ keyID = '' }) => keyID),
    (ids) => signatureKeys.set(ids?.map((keyID) => ({ keyID }))),
  );
  return (
    <>
      <Rows of={spec.at('sourceRepos')} label="Repositories" noun="repository" blank="">
        {(row) => <SuggestField of={row} label="Address or pattern" {...needed} suggestions={['*', ...repositories]} />}
      </Rows>
      <More label="Signatures and namespaces" used={!!(signers.value ?? spec.value?.sourceNamespaces)}>
        <TagsField
          of={signers}
          label="Commits must be signed by"
          suggestions={keys}
          description={
            spec.value?.sourceIntegrity?.git
              ? 'These have no effect, since the YAML has sourceIntegrity.git.'
              : 'Ids of GPG keys. With none, no signature is needed.'
          }
        />
        <TagsField
          of={spec.at('sourceNamespaces')}
          label="Applications may be kept in"
          description="Namespaces other than Kedge's own."
        />
      </More>
    </>
  );
}

function Destinations({ spec }: { spec: Cursor<ProjectSpec> }) {
  const clusters = useClusters();
  const servers = ['*', ...clusters.map(({ server }) => server)];
  return (
    <>
      <Rows
        of={spec.at('destinations')}
        label="Clusters and namespaces"
        hint="Give a cluster's name, or its server."
        noun="destination"
      >
        {(row) => (
          <>
            <SuggestField
              of={row.at('name')}
              label="Cluster's name"
              {...needed}
              required={!row.value?.server}
              suggestions={['*', ...clusters.map(({ name }) => name)]}
            />
            <SuggestField of={row.at('server')} label="Server" suggestions={servers} />
            <SuggestField of={row.at('namespace')} label="Namespace" suggestions={['*']} />
          </>
        )}
      </Rows>
      <CheckField
        of={spec.at('permitOnlyProjectScopedClusters')}
        label="Only clusters that are scoped to this project"
      />
      <More label="Impersonation" used={!!spec.value?.destinationServiceAccounts}>
        <Rows
          of={spec.at('destinationServiceAccounts')}
          label="Service accounts"
          hint="Where impersonation is on, a sync acts as the first that matches."
          noun="service account"
        >
          {(row) => (
            <>
              <SuggestField of={row.at('server')} label="Server" {...needed} suggestions={servers} />
              <TextField of={row.at('namespace')} label="Namespace" />
              <TextField of={row.at('defaultServiceAccount')} label="Account" {...needed} />
            </>
          )}
        </Rows>
      </More>
    </>
  );
}

const commonKinds = [
  '*',
  'Namespace',
  'CustomResourceDefinition',
  'ClusterRole',
  'ClusterRoleBinding',
  'Deployment',
  'Service',
  'ConfigMap',
  'Secret',
  'ResourceQuota',
];
const commonGroups = [
  '*',
  'apps',
  'batch',
  'networking.k8s.io',
  'rbac.authorization.k8s.io',
  'apiextensions.k8s.io',
  'argoproj.io',
];

interface KindsProps {
  of: Cursor<Schema<'v1alpha1ClusterResourceRestrictionItem'>[]>;
  label: string;
  noun: string;
  hint?: string;
  named?: boolean;
}

function Kinds({ named, ...list }: KindsProps) {
  return (
    <Rows {...list} blank={{ group: '' }}>
      {(row) => (
        <>
          <SuggestField of={row.exact('group')} label="Group" placeholder="Core" suggestions={commonGroups} />
          <SuggestField of={row.at('kind')} label="Kind" {...needed} suggestions={commonKinds} />
          {named && <TextField of={row.at('name')} label="Object" placeholder="Any" />}
        </>
      )}
    </Rows>
  );
}

function Orphans({ of }: { of: Cursor<Schema<'v1alpha1OrphanedResourcesMonitorSettings'>> }) {
  return (
    <>
      <CheckField
        of={new Cursor(!!of.value, (on) => of.set(on ? { warn: true } : undefined))}
        label="Show orphans"
        description="Objects in a destination namespace that no Application owns."
      />
      {of.value && (
        <>
          <CheckField of={of.exact('warn')} label="Warn of orphans" />
          <Kinds of={of.at('ignore')} label="Orphans to ignore" noun="orphan" named />
        </>
      )}
    </>
  );
}

function Window({ of }: { of: Cursor<Schema<'v1alpha1SyncWindow'>> }) {
  return (
    <>
      <Fields>
        <SelectField of={of.at('kind')} label="Syncs are" choices={{ deny: 'Denied', allow: 'Allowed' }} />
        <TextField of={of.at('description')} label="Reason" />
      </Fields>
      <Fields>
        <TextField
          of={of.at('schedule')}
          label="From"
          required
          placeholder="0 18 * * FRI"
          description="Minute, hour, day, month, weekday"
        />
        <TextField of={of.at('duration')} label="For" required placeholder="62h" />
        <SuggestField
          of={of.at('timeZone')}
          label="Time zone"
          placeholder="UTC"
          suggestions={Intl.supportedValuesOf('timeZone')}
        />
      </Fields>
      <Fields>
        <TagsField of={of.at('applications')} label="Applications" suggestions={['*']} />
        <TagsField of={of.at('namespaces')} label="Namespaces" />
        <TagsField of={of.at('clusters')} label="Clusters" suggestions={useClusters().map(({ name }) => name)} />
      </Fields>
      <CheckField of={of.at('andOperator')} label="Cover only what matches all of these lists" />
      <CheckField of={of.at('manualSync')} label="Let manual syncs through" />
      <CheckField of={of.at('syncOverrun')} label="Let a running sync finish" />
    </>
  );
}
