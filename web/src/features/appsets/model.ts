import type { Schema } from '@/api';
import { isRecord } from '@/forms/cursor';
import { same } from '@/forms/merge';
import { editableMetadata } from '@/forms/metadata';

export type AppSet = Schema<'v1alpha1ApplicationSet'>;
type Application = Schema<'v1alpha1Application'>;

export const projectOf = (set: AppSet | undefined) => set?.spec?.template?.spec?.project || 'default';

const filler = { metadata: {}, spec: { destination: {}, project: '' } };

/** The API gives every generator a template of empty fields, which nobody wrote. */
function tidy(generator: unknown): unknown {
  if (!isRecord(generator)) return generator;
  const tidyKind = (kind: Record<string, unknown>) => {
    const { template, generators, ...rest } = kind;
    return {
      ...rest,
      ...(Array.isArray(generators) && { generators: generators.map(tidy) }),
      ...(template !== undefined && !same(template, filler) && { template }),
    };
  };
  return Object.fromEntries(
    Object.entries(generator).map(([name, kind]) => [name, isRecord(kind) ? tidyKind(kind) : kind]),
  );
}

export function editable({ metadata, spec }: AppSet): AppSet {
  return {
    metadata: editableMetadata(metadata),
    spec: { ...spec, generators: spec?.generators?.map(tidy) as Schema<'v1alpha1ApplicationSetGenerator'>[] },
  };
}

/** Names generators, as in "matrix of git and clusters". */
export function describeGenerators(generators: unknown): string[] {
  return (Array.isArray(generators) ? generators : []).filter(isRecord).flatMap((generator) =>
    Object.entries(generator)
      .filter(([name]) => name !== 'selector')
      .map(([name, kind]) => {
        const inner = isRecord(kind) ? describeGenerators(kind.generators) : [];
        return inner.length > 0 ? `${name} of ${inner.join(' and ')}` : name;
      }),
  );
}

/** The conditions that tell of something wrong. */
export function problemsOf({ status }: AppSet) {
  return (status?.conditions ?? []).filter(
    ({ type = '', status }) => status === 'True' && (type === 'ErrorOccurred' || type.endsWith('Warning')),
  );
}

/** Reads the deletion guard's condition: how many would go, which, and the id by which exactly those are approved. */
export function guardOf(set: AppSet) {
  const message = problemsOf(set).find(({ type }) => type === 'DeletionGuardWarning')?.message;
  const [, count, total, names, list] =
    message?.match(/^deleting (\d+) of (\d+) [^:]*: (.*)\. To approve .*=(\w+)$/s) ?? [];
  return list ? { count: Number(count), total: Number(total), names, list } : undefined;
}

/** The steps of a rolling sync, each with its Applications. */
export function stepsOf({ spec, status }: AppSet) {
  const steps = spec?.strategy?.type === 'RollingSync' ? (spec.strategy.rollingSync?.steps ?? []) : [];
  return steps.map(({ matchExpressions, maxUpdate }, i) => ({
    picks: matchExpressions
      ?.map(({ key, operator, values }) => `${key} ${operator === 'NotIn' ? 'is not' : 'is'} ${values?.join(' or ')}`)
      .join(', '),
    maxUpdate: maxUpdate as string | number | undefined,
    members: (status?.applicationStatus ?? []).filter(({ step }) => step === String(i + 1)),
  }));
}

export interface Change {
  name: string;
  before?: Application;
  after?: Application;
}

/** What differs between two runs of a set: deletions first, then new ones, then the changed. */
export function compare(before: Application[], after: Application[]): Change[] {
  const byName = (apps: Application[]) =>
    new Map(
      apps.map((app) => [app.metadata?.name ?? '', { metadata: editableMetadata(app.metadata), spec: app.spec }]),
    );
  const [old, next] = [byName(before), byName(after)];
  const rank = (change: Change) => (!change.after ? 0 : !change.before ? 1 : 2);
  return [...new Set([...old.keys(), ...next.keys()])]
    .map((name) => ({ name, before: old.get(name), after: next.get(name) }))
    .filter((change) => !same(change.before, change.after))
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}
