import type { Schema } from '@/api';

export type Graph = Schema<'kedgeGetGraphResponse'>;
export type GraphNode = Schema<'kedgeGraphNode'>;

/** A node with its place in the hierarchy. */
export interface Branch {
  id: string;
  node: GraphNode;
  children: Branch[];
  /** It, or something below it, is not Synced and Healthy. */
  troubled: boolean;
  /** The names of those that wait for it, or for a parent that it keeps from being well. */
  blocks: string[];
  /** Its siblings are not all in one wave. */
  inWaves: boolean;
}

const isTroubled = ({ kind, health, sync, message }: GraphNode) =>
  Boolean(message) || (kind === 'Application' && (health !== 'Healthy' || sync !== 'Synced'));

const byWave = (a: Branch, b: Branch) =>
  (a.node.wave ?? 0) - (b.node.wave ?? 0) || (a.node.name ?? '').localeCompare(b.node.name ?? '', 'en');

/** Gives the roots: those with children first, and of each sort the troubled. A node has one parent; a cycle is cut. */
export function forestOf({ nodes = [], edges = [] }: Graph): Branch[] {
  const branches = new Map<string | undefined, Branch>(
    nodes.map((node) => [
      node.id,
      { id: node.id ?? '', node, children: [], troubled: isTroubled(node), blocks: [], inWaves: false },
    ]),
  );
  nodes.forEach(({ waitsFor, name = '' }) => branches.get(waitsFor)?.blocks.push(name));
  // What a set generates belongs to it, even if a parent lists it too.
  const parents = new Map(
    ['deploys', 'generates'].flatMap((type) =>
      edges.filter((edge) => edge.type === type).map(({ from, to }) => [to, from]),
    ),
  );
  const below = new Map<string | undefined, Branch[]>([...branches.keys(), undefined].map((id) => [id, []]));
  branches.forEach((branch) => below.get(parents.get(branch.id))?.push(branch));

  const roots: Branch[] = [];
  const placed = new Set<Branch>();
  for (const root of [...(below.get(undefined) ?? []), ...branches.values()]) {
    if (placed.has(root)) continue;
    roots.push(root);
    placed.add(root);
    const family = [root];
    for (const branch of family) {
      branch.children = (below.get(branch.id) ?? []).filter((child) => !placed.has(child)).sort(byWave);
      for (const child of branch.children) {
        child.inWaves = branch.children[0]?.node.wave !== branch.children.at(-1)?.node.wave;
        if (branch.blocks.length > 0 && child.troubled) child.blocks.push(branch.node.name ?? '');
        placed.add(child);
        family.push(child);
      }
    }
    for (const branch of family.reverse()) branch.troubled ||= branch.children.some(({ troubled }) => troubled);
  }
  const weight = ({ children, troubled }: Branch) => (children.length > 0 ? 2 : 0) + Number(troubled);
  return roots.sort((a, b) => weight(b) - weight(a) || byWave(a, b));
}

/** A branch that is drawn or, with `hidden`, a stand-in for its parent's other children. */
export type Place = { id: string; parent?: string } & ({ branch: Branch } | { hidden: Branch[] });

/** More than this is neither quick to lay out nor of use to look at. */
const budget = 150;
const childrenInACrowd = 8;

/**
 * Chooses what to draw, parents first. In a large fleet, what is well is left out first. `opened` has how many more
 * children the user has asked for, by their parent's id, which is '' for the roots.
 */
export function trim(roots: Branch[], total: number, opened: Map<string, number>, onlyTroubled: boolean): Place[] {
  const places: Place[] = [];
  const families: [parent: string | undefined, children: Branch[]][] = [[undefined, roots]];
  for (const [parent, all] of families) {
    const children = onlyTroubled ? all.filter(({ troubled }) => troubled) : all;
    const usual = total <= budget ? Infinity : places.length < budget ? childrenInACrowd : 0;
    const weight = ({ blocks, troubled }: Branch) => Number(blocks.length > 0) + Number(troubled);
    const hidden = children.toSorted((a, b) => weight(b) - weight(a)).slice(usual + (opened.get(parent ?? '') ?? 0));
    const left = new Set(hidden);
    for (const branch of children.filter((child) => !left.has(child))) {
      places.push({ id: branch.id, parent, branch });
      families.push([branch.id, branch.children]);
    }
    if (hidden.length > 0) places.push({ id: `more/${parent ?? ''}`, parent, hidden });
  }
  return places;
}
