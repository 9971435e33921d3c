import { isRecord } from './cursor';

const keysOf = (...records: Record<string, unknown>[]) => [...new Set(records.flatMap(Object.keys))];

// Keys come from users, and "constructor" is a valid label.
const own = (record: Record<string, unknown>, key: string) => (Object.hasOwn(record, key) ? record[key] : undefined);

/** Compares JSON, whatever the order of keys. */
export function same(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (isRecord(a) && isRecord(b)) return keysOf(a, b).every((key) => same(own(a, key), own(b, key)));
  return a === b;
}

export interface Conflict {
  path: string;
  mine: unknown;
  theirs: unknown;
}

/**
 * Repeats on `theirs` what changed from `base` to `mine`. Where both changed a field, it takes mine and reports a
 * conflict. A list counts as one field, since its items have no identity.
 */
export function rebase<T>(base: T, mine: T, theirs: T): { merged: T; conflicts: Conflict[] } {
  const conflicts: Conflict[] = [];
  const walk = (was: unknown, my: unknown, their: unknown, path: string[]): unknown => {
    if (same(was, my) || same(my, their)) return their;
    if (same(was, their)) return my;
    const common = was ?? {};
    if (isRecord(common) && isRecord(my) && isRecord(their)) {
      const entries = keysOf(their, my).map((key) => [
        key,
        walk(own(common, key), own(my, key), own(their, key), [...path, key]),
      ]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as unknown;
    }
    conflicts.push({ path: path.join('.'), mine: my, theirs: their });
    return my;
  };
  return { merged: walk(base, mine, theirs, []) as T, conflicts };
}

/** Stops a save that would undo a change which the user has not seen. */
export class ConflictError extends Error {
  readonly conflicts: Conflict[];

  constructor(conflicts: Conflict[]) {
    super(`Somebody else has changed ${conflicts.map((conflict) => conflict.path).join(', ')} since you began.`);
    this.conflicts = conflicts;
  }
}

/** Is rebase, but throws unless the user has accepted each conflict, with the very value that it now has. */
export function rebaseOrThrow<T>(base: T, mine: T, theirs: T, accepted: Conflict[] = []): T {
  const { merged, conflicts } = rebase(base, mine, theirs);
  const seen = (conflict: Conflict) =>
    accepted.some(({ path, theirs }) => path === conflict.path && same(theirs, conflict.theirs));
  if (!conflicts.every(seen)) throw new ConflictError(conflicts);
  return merged;
}
