import { expect, test } from 'vitest';
import { joinValues } from '@/ui';
import { applyChanges, filterOf } from './listing';

const app = (name: string, health = 'Healthy') => ({ name, appNamespace: 'argocd', health });

test('a page follows its changes', () => {
  const first = applyChanges(undefined, {
    changed: [app('a'), app('b')],
    order: ['argocd/a', 'argocd/b'],
    counts: { total: 2 },
    nextPageToken: 't',
  });
  const inPlace = applyChanges(first, { changed: [app('a', 'Degraded')] });
  expect(inPlace).toEqual({ items: [app('a', 'Degraded'), app('b')], counts: { total: 2 } });
  expect(inPlace.items[1]).toBe(first.items[1]);

  const moved = applyChanges(inPlace, { changed: [app('c')], removed: ['argocd/a'], order: ['argocd/c', 'argocd/b'] });
  expect(moved.items).toEqual([app('c'), app('b')]);
  expect(applyChanges(moved, { removed: ['argocd/b', 'argocd/c'], counts: {} })).toEqual({ items: [], counts: {} });
});

test("a link of Argo CD's filters as it did there", () => {
  const link =
    'proj=a,b&sync=&health=Degraded&labels=tier%253Dweb,team&cluster=edge%2520(https%253A%252F%252Fedge.example.com)';
  expect(filterOf(new URLSearchParams(link))).toMatchObject({
    'filter.projects': ['a', 'b'],
    'filter.sync': [],
    'filter.health': ['Degraded'],
    'filter.selector': 'tier=web,team',
    'filter.clusters': ['edge'],
  });
});

test('odd names survive the URL', () => {
  const names = ['eu, west', '100%', '%41'];
  expect(filterOf(new URLSearchParams({ cluster: joinValues(names) }))['filter.clusters']).toEqual(names);
});
