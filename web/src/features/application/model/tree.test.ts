import { describe, expect, test } from 'vitest';
import { counted, joinResources, matcher } from './resources';
import { fold, grow, largeTree, narrow, podsOf, rowsOf, type Item } from './tree';
import type { ResourceNode } from './types';

const node = (kind: string, name: string, owner?: string, health = 'Healthy'): ResourceNode => ({
  kind,
  name,
  namespace: 'shop',
  uid: name,
  health: { status: health },
  parentRefs: owner ? [{ uid: owner }] : [],
});
const workload = (name: string, podHealth?: string) => [
  node('Deployment', name),
  node('ReplicaSet', `${name}-rs`, name),
  node('Pod', `${name}-pod`, `${name}-rs`, podHealth),
];
const many = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const branches = (nodes: ResourceNode[]) => grow(joinResources([], { nodes }).values());
const label = (item: Item) =>
  item.type === 'object' ? item.branch.resource.name : item.type === 'stack' ? counted(item.count, item.kind) : 'app';

function draw(nodes: ResourceNode[], chosen: Record<string, boolean> = {}, sideBySide = true) {
  const root = fold(branches(nodes), { chosen: new Map(Object.entries(chosen)), unfolded: false });
  return rowsOf(root, sideBySide).map(
    (row) => row.rails.map((rail) => (rail ? '|' : '.')).join('') + row.items.map(label).join(' > '),
  );
}

describe('the tree', () => {
  test('puts a first child beside its owner, and joins the others by a rail', () => {
    const nodes = [node('ConfigMap', 'settings'), ...workload('web'), node('Pod', 'web-pod2', 'web-rs')];
    expect(draw(nodes)).toEqual(['app > web > web-rs > web-pod', '|..web-pod2', '.settings']);
    expect(draw(nodes, {}, false)).toEqual(['app', '|web', '|.web-rs', '|.|web-pod', '|..web-pod2', '.settings']);
  });

  test('stacks old ReplicaSets', () => {
    const nodes = [...workload('web'), ...many(3, (i) => node('ReplicaSet', `old${i}`, 'web'))];
    expect(draw(nodes)).toEqual(['app > web > web-rs > web-pod', '..3 ReplicaSets']);
  });

  test('folds what is well in a large one, and opens the way to each problem', () => {
    const nodes = [...many(largeTree, (i) => workload(`ok${i}`)).flat(), ...workload('zed', 'Degraded')];
    expect(draw(nodes)).toEqual(['app > zed > zed-rs > zed-pod', `.${largeTree} Deployments`]);
    const opened = draw(nodes, {
      '|/Deployment|false': true,
      '/Deployment/shop/ok2': true,
      '/Deployment/shop/zed': false,
    });
    expect(opened.slice(0, 5)).toEqual(['app > zed', `|${largeTree} Deployments`, '|ok0', '|ok1', '|ok2 > ok2-rs']);
  });

  test('has each object once, whatever its owners are', () => {
    const shared = { ...node('Secret', 'shared'), parentRefs: [{ uid: 'gone' }, { uid: 'a' }, { uid: 'b' }] };
    const nodes = [
      node('A', 'a', 'b'),
      node('B', 'b', 'a'),
      node('C', 'self', 'self'),
      node('D', 'stray', 'gone'),
      shared,
    ];
    expect(
      draw(nodes, {}, false)
        .map((row) => row.replace(/^[|.]+/, ''))
        .sort(),
    ).toEqual(['a', 'app', 'b', 'self', 'shared', 'stray']);
  });

  test('keeps the way to a match', () => {
    const found = narrow(
      branches([...workload('web', 'Progressing'), ...workload('db')]),
      matcher({ search: ' POD ', kind: '', status: 'Progressing' }),
    );
    expect(found.map((b) => [b.resource.name, b.size])).toEqual([['web', 2]]);
  });

  test('finds the Pods below an object', () => {
    expect(
      podsOf(branches([...workload('web'), ...workload('db')]), '/Deployment/shop/db').map((pod) => pod.name),
    ).toEqual(['db-pod']);
  });
});

test('an object that only the status has is still shown', () => {
  const joined = joinResources(
    [
      { kind: 'Service', name: 'new', status: 'OutOfSync' },
      { kind: 'Pod', namespace: 'shop', name: 'old', requiresPruning: true },
    ],
    { nodes: [node('Pod', 'old')] },
  );
  expect([...joined.values()].map(({ name, role, uid }) => [name, role, uid])).toEqual([
    ['old', 'extra', 'old'],
    ['new', 'managed', undefined],
  ]);
});

test.each([
  ['Ingress', '2 Ingresses'],
  ['NetworkPolicy', '2 NetworkPolicies'],
  ['Gateway', '2 Gateways'],
  ['Endpoints', '2 Endpoints'],
])('counts of %s', (kind, want) => {
  expect(counted(2, kind)).toBe(want);
});
