import type { Schema } from '@/api';
import { editableMetadata, withMetadata } from '@/forms/metadata';

export type Project = Schema<'v1alpha1AppProject'>;
export type ProjectSpec = Schema<'v1alpha1AppProjectSpec'>;
export type Role = Schema<'v1alpha1ProjectRole'>;

/** What people write of a project. Tokens are left out: the status has them, and they come and go during an edit. */
export function editable(project: Project): Project {
  const spec = structuredClone(project.spec ?? {});
  for (const role of spec.roles ?? []) delete role.jwtTokens;
  return { metadata: editableMetadata(project.metadata), spec };
}

/** Gives the stored project, at its version and with its tokens, with the content of an edited one. */
export function withEdit(stored: Project, edited: Project): Project {
  return { ...stored, metadata: withMetadata(stored.metadata, edited.metadata), spec: edited.spec };
}

/** A line of a role's policy, without the parts that can only be the role's own. */
export interface Permission {
  resource?: string;
  action?: string;
  object?: string;
  effect?: string;
}

/** It gives undefined for a line that is not about this role and this project, so that such a one is edited as text. */
export function parsePolicy(project: string, role: string, line: string): Permission | undefined {
  const [p, subject, resource, action, object, effect, ...rest] = line.split(',').map((field) => field.trim());
  if (
    p !== 'p' ||
    subject !== `proj:${project}:${role}` ||
    !object?.startsWith(`${project}/`) ||
    !effect ||
    rest.length > 0
  )
    return undefined;
  return { resource, action, object: object.slice(project.length + 1), effect };
}

export function formatPolicy(
  project: string,
  role: string,
  { resource = '', action = '', object = '', effect = 'allow' }: Permission,
) {
  return `p, proj:${project}:${role}, ${resource}, ${action}, ${project}/${object}, ${effect}`;
}

/** Rewrites a role's lines for a new name of the role or the project, since each line spells both. */
export function renamed(role: Role, from: string, project: string, name = role.name ?? ''): Role {
  const policies = role.policies?.map((line) => {
    const permission = parsePolicy(from, role.name ?? '', line);
    return permission ? formatPolicy(project, name, permission) : line;
  });
  return { ...role, name, ...(policies && { policies }) };
}

export const projectPath = (name: string) => `/settings/projects/${encodeURIComponent(name)}`;
