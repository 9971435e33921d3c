import { isPod, severity, type Resource } from './resources';

export interface Branch {
  resource: Resource;
  children: Branch[];
  /** The greatest severity from here down. */
  worst: number;
  /** How many objects lie below. */
  size: number;
}

/** Each object stands once, under the first of its owners that the tree has. */
export function grow(resources: Iterable<Resource>): Branch[] {
  const all = [...resources];
  const uids = new Set(all.map((r) => r.uid));
  const owned = new Map<string | undefined, Resource[]>();
  for (const r of all) {
    const owner = r.owners.find((uid) => uids.has(uid));
    const siblings = owned.get(owner);
    if (siblings) siblings.push(r);
    else owned.set(owner, [r]);
  }
  const placed = new Set<Resource>();
  const place = (resource: Resource): Branch[] => {
    if (placed.has(resource)) return [];
    placed.add(resource);
    return [branch(resource, resource.uid ? (owned.get(resource.uid) ?? []).flatMap(place) : [])];
  };
  // What is left after the roots are objects that own each other.
  return [...(owned.get(undefined) ?? []), ...all].flatMap(place);
}

function branch(resource: Resource, children: Branch[]): Branch {
  return {
    resource,
    children,
    worst: children.reduce((worst, child) => Math.max(worst, child.worst), severity(resource)),
    size: children.reduce((size, child) => size + 1 + child.size, 0),
  };
}

/** Keeps what matches, and the way to it. */
export function narrow(branches: Branch[], matches: (resource: Resource) => boolean): Branch[] {
  return branches.flatMap(({ resource, children }) => {
    const kept = narrow(children, matches);
    return kept.length > 0 || matches(resource) ? [branch(resource, kept)] : [];
  });
}

/** The object with this key and all below it. */
export function family(branches: Branch[], key: string, inside = false): Resource[] {
  return branches.flatMap(({ resource, children }) =>
    inside || resource.key === key ? [resource, ...family(children, key, true)] : family(children, key),
  );
}

export const podsOf = (branches: Branch[], key: string) => family(branches, key).filter((r) => isPod(r) && r.uid);

/** What the tree draws: the Application, an object, or a stack of objects of one kind with which all is well. */
export type Item = { id: string; open: boolean; children: Item[] } & (
  { type: 'root' } | { type: 'object'; branch: Branch } | { type: 'stack'; kind: string; count: number; idle: boolean }
);

/** A tree of more objects than this starts with its healthy parts folded, and its problems first. */
export const largeTree = 80;
const leastStack = { large: 4, small: 9, idle: 2 };
const collator = new Intl.Collator('en', { numeric: true });

export interface Folding {
  /** What the user has opened or closed, by id. */
  chosen: ReadonlyMap<string, boolean>;
  /** Opens all else, as a search must. */
  unfolded: boolean;
}

export function fold(roots: Branch[], { chosen, unfolded }: Folding): Item {
  const large = roots.reduce((size, root) => size + 1 + root.size, 0) > largeTree;
  const order = (a: Branch, b: Branch) =>
    (large ? b.worst - a.worst : 0) ||
    Number(b.size > 0) - Number(a.size > 0) ||
    (a.resource.wave ?? 0) - (b.resource.wave ?? 0) ||
    (a.resource.kind === b.resource.kind
      ? collator.compare(a.resource.name, b.resource.name)
      : collator.compare(a.resource.kind, b.resource.kind));

  const object = (b: Branch): Item => {
    const id = b.resource.key;
    const open = chosen.get(id) ?? (unfolded || !large || b.worst > 0);
    return { type: 'object', id, branch: b, open, children: open ? level(id, b.children) : [] };
  };

  const level = (parent: string, branches: Branch[]): Item[] => {
    const sorted = [...branches].sort(order);
    const stacks = new Map<string, Branch[]>();
    for (const b of unfolded ? [] : sorted) {
      if (b.worst > 0) continue;
      const id = `${parent}|${b.resource.group}/${b.resource.kind}|${String(isIdle(b))}`;
      const members = stacks.get(id);
      if (members) members.push(b);
      else stacks.set(id, [b]);
    }
    const stacked = new Set<Branch>();
    const tail = [...stacks].flatMap(([id, members]): Item[] => {
      const [first] = members;
      if (!first || members.length < leastStack[isIdle(first) ? 'idle' : large ? 'large' : 'small']) return [];
      for (const member of members) stacked.add(member);
      const open = chosen.get(id) ?? false;
      const stack: Item = {
        type: 'stack',
        id,
        open,
        children: [],
        kind: first.resource.kind,
        count: members.length,
        idle: isIdle(first),
      };
      return [stack, ...(open ? members.map(object) : [])];
    });
    return [...sorted.filter((b) => !stacked.has(b)).map(object), ...tail];
  };
  return { type: 'root', id: '', open: true, children: level('', roots) };
}

/** A Deployment keeps ten of these, which would bury the one that runs. */
const isIdle = ({ resource, size }: Branch) =>
  size === 0 && resource.role === 'owned' && (resource.kind === 'ReplicaSet' || resource.kind === 'ControllerRevision');

/** One line of the drawing. Lines have one height, so only those in view need be drawn. */
export interface Row {
  /** An item and, side by side, its first child, and that one's. */
  items: [Item, ...Item[]];
  /** For each level down to the first item's, whether a sibling follows further below. */
  rails: boolean[];
}

/** With sideBySide off, as on a phone, each item has a row. */
export function rowsOf(root: Item, sideBySide: boolean): Row[] {
  const rows: Row[] = [];
  const visit = (item: Item, rails: boolean[], beside?: Row) => {
    const row = beside ?? { items: [item], rails };
    if (beside) beside.items.push(item);
    else rows.push(row);
    item.children.forEach((child, i) => {
      visit(child, [...rails, i < item.children.length - 1], sideBySide && i === 0 ? row : undefined);
    });
  };
  visit(root, []);
  return rows;
}
