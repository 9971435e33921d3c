import { Graph, layout } from '@dagrejs/dagre';

export const cardSize = { width: 272, height: 52 };
export const rowGap = 10;

/** Places a forest from left to right, with siblings in the order given. */
export function layOut(places: { id: string; parent?: string }[]): Map<string, { x: number; y: number }> {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: rowGap, ranksep: 72 });
  // One root above all keeps the real ones in one column.
  const top = 'top';
  graph.setNode(top, { width: 0, height: 0 });
  for (const { id, parent = top } of places) graph.setNode(id, { ...cardSize }).setEdge(parent, id, {});
  layout(graph, { disableOptimalOrderHeuristic: true });
  return new Map(
    places.map(({ id }) => {
      const { x, y } = graph.node(id) as { x: number; y: number };
      return [id, { x, y }];
    }),
  );
}
