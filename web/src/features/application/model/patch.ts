type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const own = (fields: Fields, name: string) => (Object.hasOwn(fields, name) ? fields[name] : undefined) ?? null;

function same(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  return isFields(a) && isFields(b) ? !mergePatch(a, b) : a === b;
}

/** The JSON merge patch (RFC 7386) from one object to another, or nothing if they are equal. */
export function mergePatch(from: Fields, to: Fields): Fields | undefined {
  const changes = [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((name) => {
    const [a, b] = [own(from, name), own(to, name)];
    const change = isFields(a) && isFields(b) ? mergePatch(a, b) : same(a, b) ? undefined : b;
    return change === undefined ? [] : [[name, change] as const];
  });
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** The fields that two patches of one object set to different things. */
export function clashes(mine: Fields, theirs: Fields = {}, path = ''): string[] {
  return Object.entries(mine).flatMap(([name, value]) => {
    if (!Object.hasOwn(theirs, name)) return [];
    const other = theirs[name];
    if (isFields(value) && isFields(other)) return clashes(value, other, `${path}${name}.`);
    return same(value, other) ? [] : [path + name];
  });
}
