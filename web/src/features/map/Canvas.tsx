import '@xyflow/react/dist/style.css';
import { Background, Controls, MarkerType, ReactFlow, type Edge, type Node } from '@xyflow/react';
import { useMemo, useState } from 'react';
import { Card, More } from './cards';
import { Dependency } from './Dependency';
import { trim, type Branch, type Graph } from './forest';
import { cardSize, layOut } from './layout';
import classes from './map.module.css';

const nodeTypes = { card: Card, more: More };
const edgeTypes = { dependency: Dependency };

export function Canvas({ graph, roots, onlyTroubled }: { graph: Graph; roots: Branch[]; onlyTroubled: boolean }) {
  const [opened, setOpened] = useState(new Map<string, number>());
  const places = useMemo(
    () => trim(roots, graph.nodes?.length ?? 0, opened, onlyTroubled),
    [roots, graph, opened, onlyTroubled],
  );
  // A change of status alone needs no new layout.
  const shape = JSON.stringify(places.map(({ id, parent }) => ({ id, parent })));
  const positions = useMemo(() => layOut(JSON.parse(shape) as Parameters<typeof layOut>[0]), [shape]);

  const { nodes, edges } = useMemo(() => {
    const open = (parent = '') => setOpened((old) => new Map(old).set(parent, (old.get(parent) ?? 0) + 25));
    const nodes = places.map((place): Node => ({
      id: place.id,
      position: positions.get(place.id)!,
      ...cardSize,
      measured: cardSize,
      // Above every line, so that none strikes a name through.
      zIndex: 2,
      ...('branch' in place
        ? { type: 'card', data: { branch: place.branch } }
        : { type: 'more', data: { hidden: place.hidden, onOpen: () => open(place.parent) } }),
    }));
    const branches = new Map(places.flatMap((place) => ('branch' in place ? [[place.id, place.branch]] : [])));
    const edge = (source: string, target: string, dependency: boolean): Edge => {
      const waits = branches.get(target)?.blocks.includes(branches.get(source)?.node.name ?? '');
      const color = waits ? 'var(--k-warn-fill)' : dependency ? 'var(--k-accent)' : 'var(--k-line)';
      return {
        id: `${source} ${target} ${dependency}`,
        source,
        target,
        type: dependency ? 'dependency' : 'smoothstep',
        sourceHandle: 'children',
        targetHandle: dependency ? 'needed' : 'parent',
        ariaLabel: `${source} ${dependency ? 'depends on' : 'is the parent of'} ${target}`,
        zIndex: waits ? 1 : 0,
        style: { stroke: color, strokeWidth: 1.5, strokeDasharray: dependency ? '5 4' : undefined },
        markerEnd: dependency ? { type: MarkerType.ArrowClosed, color } : undefined,
      };
    };
    const edges = [
      ...places.flatMap(({ id, parent }) => (parent ? edge(parent, id, false) : [])),
      ...(graph.edges ?? []).flatMap(({ from = '', to = '', type }) =>
        type === 'dependsOn' && positions.has(from) && positions.has(to) ? edge(from, to, true) : [],
      ),
    ];
    return { nodes, edges };
  }, [places, positions, graph]);

  // A map that is too tall to read whole opens at what is blocking, or else at its first root.
  const start = places.find((place) => 'branch' in place && place.branch.blocks.length > 0) ?? places[0];
  const level = positions.get(start?.id ?? '')?.y ?? 0;
  const inSight = nodes.filter(({ position }) => Math.abs(position.y - level) < 600);

  return (
    <div className={classes.canvas}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        fitView
        fitViewOptions={{ nodes: inSight, minZoom: 0.6, maxZoom: 1, padding: 0.06 }}
        minZoom={0.1}
        panOnScroll
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
      >
        <Background gap={20} />
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}
