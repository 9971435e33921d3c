import type { Schema } from '@/api';
import { isEmpty } from '@/forms/cursor';

export type Repository = Schema<'v1alpha1Repository'>;
export type Field = keyof Repository;

/** Each way to sign in, and the fields that belong to it. */
export const methods = {
  none: { label: "None, or a template's", fields: [] },
  password: { label: 'User name and password', fields: ['username', 'password'] },
  bearer: { label: 'Bearer token', fields: ['bearerToken'] },
  ssh: { label: 'SSH key', fields: ['sshPrivateKey'] },
  github: {
    label: 'GitHub App',
    fields: ['githubAppID', 'githubAppInstallationID', 'githubAppPrivateKey', 'githubAppEnterpriseBaseUrl'],
  },
  google: { label: 'Google service account', fields: ['gcpServiceAccountKey'] },
  azureIdentity: { label: 'Azure workload identity', fields: ['useAzureWorkloadIdentity'] },
  azurePrincipal: {
    label: 'Azure service principal',
    fields: [
      'azureServicePrincipalTenantId',
      'azureServicePrincipalClientId',
      'azureServicePrincipalClientSecret',
      'azureActiveDirectoryEndpoint',
    ],
  },
} satisfies Record<string, { label: string; fields: Field[] }>;

export type Method = keyof typeof methods;

const allMethods = Object.keys(methods) as Method[];

export const isSsh = (url = '') => /^ssh:\/\/|^[^/@\s]+@[^/:\s]+:/.test(url.trim());

/** The methods that can work for a repository, and the one that it has. */
export function methodsFor(repo: Repository, current: Method): Method[] {
  let usable = allMethods;
  if ((repo.type ?? 'git') !== 'git') usable = ['none', 'password', 'azureIdentity'];
  else if (isSsh(repo.repo)) usable = ['none', 'ssh'];
  return allMethods.filter((method) => method === current || usable.includes(method));
}

/** A repository as a form has it. `kept` names the stored values that are not shown, and are to stay. */
export interface Draft {
  values: Repository;
  kept: Field[];
  method: Method;
}

export function draftOf(values: Repository, hidden: Field[] = []): Draft {
  const has = (method: Method) =>
    methods[method].fields.some((field) => hidden.includes(field) || !isEmpty(values[field]));
  // A user name may go with any other method, so it counts last.
  const method = isSsh(values.repo) && has('ssh') ? 'ssh' : (allMethods.findLast(has) ?? 'none');
  return { values, kept: hidden, method };
}

/** Drops the other methods' fields once the user has chosen another: a stored one could outrank the new. */
export function settled(start: Draft, draft: Draft): Draft {
  const dropped = allMethods
    .filter((method) => method !== draft.method)
    .flatMap((method): Field[] => methods[method].fields)
    .filter((field) => draft.method !== start.method || (isEmpty(start.values[field]) && !start.kept.includes(field)));
  const values: Repository = Object.fromEntries(
    Object.entries(draft.values).filter(([field]) => !dropped.includes(field as Field)),
  );
  return {
    ...draft,
    values: { ...values, repo: values.repo?.trim() },
    kept: draft.kept.filter((field) => !dropped.includes(field)),
  };
}

/** The fields that a save must write. All others stay as they are stored. */
export function changedFields(start: Draft, draft: Draft): Field[] {
  const { values, kept } = settled(start, draft);
  const names = new Set([...Object.keys(start.values), ...Object.keys(values), ...start.kept] as Field[]);
  return [...names].filter((field) =>
    start.kept.includes(field)
      ? !kept.includes(field) || !isEmpty(values[field])
      : values[field] !== start.values[field] && !(isEmpty(values[field]) && isEmpty(start.values[field])),
  );
}

/** The object of a policy line, for a repository or a cluster. */
export const scopedObject = (project: string | undefined, url = '') => (project ? `${project}/${url}` : url);

/** Refuses to save a proxy that still has the mask which a reply puts over its password. */
export function maskedProxy(address = '') {
  return /(:xxxxx|\*\*\*)@/.test(address) && "Type the proxy's credentials again: its address has only their mask.";
}
