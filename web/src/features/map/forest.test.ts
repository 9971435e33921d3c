import { expect, test } from 'vitest';
import { forestOf, trim, type Branch, type GraphNode } from './forest';
import { layOut } from './layout';

const app = (id: string, more?: GraphNode) => ({
  id,
  name: id,
  kind: 'Application',
  health: 'Healthy',
  sync: 'Synced',
  ...more,
});
const deploys = (from: string, to: string) => ({ from, to, type: 'deploys' });
const outline = ({ id, children }: Branch): string =>
  children.length > 0 ? `${id}(${children.map(outline).join(' ')})` : id;

const tree = {
  nodes: [
    app('alone'),
    app('apps', { wave: 1 }),
    app('data', { wave: -1 }),
    app('db', { health: 'Degraded' }),
    app('root', { waitsFor: 'data' }),
  ],
  edges: [deploys('root', 'apps'), deploys('root', 'data'), deploys('data', 'db')],
};

test('children stand in the order of their waves, and trouble shows above its cause', () => {
  const roots = forestOf(tree);
  expect(roots.map(outline)).toEqual(['root(data(db) apps)', 'alone']);
  expect(roots[0]?.children[0]).toMatchObject({ blocks: ['root'], inWaves: true });
  expect(roots[0]?.children[0]?.children[0]?.blocks).toEqual(['data']);
  expect(trim(roots, 5, new Map(), true).map(({ id }) => id)).toEqual(['root', 'data', 'db']);

  const at = layOut(trim(roots, 5, new Map(), false));
  expect(at.get('data')!.y).toBeLessThan(at.get('apps')!.y);
  expect(at.get('root')!.x).toBeLessThan(at.get('data')!.x);
});

test('two that deploy each other are both drawn, once', () => {
  expect(forestOf({ nodes: [app('a'), app('b')], edges: [deploys('a', 'b'), deploys('b', 'a')] }).map(outline)).toEqual(
    ['a(b)'],
  );
});

test('a large fleet keeps what is unwell, and counts the rest', () => {
  const children = Array.from({ length: 10_000 }, (_, i) => app(`app-${i}`, i === 9999 ? { sync: 'OutOfSync' } : {}));
  const roots = forestOf({ nodes: [app('root'), ...children], edges: children.map(({ id }) => deploys('root', id)) });
  const places = trim(roots, 10_001, new Map(), false);
  expect(places.map(({ id }) => id)).toContain('app-9999');
  expect(places.map((place) => ('hidden' in place ? place.hidden.length : 1))).toEqual([
    1, 1, 1, 1, 1, 1, 1, 1, 1, 9992,
  ]);
  expect(trim(roots, 10_001, new Map([['root', 25]]), false)).toHaveLength(35);
});
