import { isRecord } from '@/forms/cursor';
import { same } from '@/forms/merge';

type Fields = Record<string, unknown>;

const own = (fields: Fields, name: string) => (Object.hasOwn(fields, name) ? fields[name] : undefined) ?? null;

/** The JSON merge patch (RFC 7386) from one object to another, or nothing if they are equal. */
export function mergePatch(from: Fields, to: Fields): Fields | undefined {
  const changes = [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((name) => {
    const [a, b] = [own(from, name), own(to, name)];
    const change = isRecord(a) && isRecord(b) ? mergePatch(a, b) : same(a, b) ? undefined : b;
    return change === undefined ? [] : [[name, change] as const];
  });
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}
