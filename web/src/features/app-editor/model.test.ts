import { expect, it } from 'vitest';
import { Cursor } from '@/forms/cursor';
import { automation, cascade, explicitTool, imageName, sourceList, type Spec, syncOption, withTool } from './model';

function edited<T>(start: T, edit: (root: Cursor<T>) => void) {
  let result: T | undefined;
  edit(new Cursor(start, (value) => (result = value)));
  return result;
}

const [a, b] = [{ repoURL: 'a', tagPrefix: 'api/' }, { repoURL: 'b' }];

it('keeps the spelling of the sources', () => {
  const path = (spec: Cursor<Spec>) => sourceList(spec).items()[0]?.at('path').set('web');
  expect(edited<Spec>({ source: a }, path)).toEqual({ source: { ...a, path: 'web' } });
  expect(edited<Spec>({ sources: [a] }, path)).toEqual({ sources: [{ ...a, path: 'web' }] });
  expect(edited<Spec>({ source: a, project: 'p' }, (spec) => sourceList(spec).push(b))).toStrictEqual({
    project: 'p',
    sources: [a, b],
  });
});

it('changes one sync option', () => {
  const start = ['Future=x', 'Prune=false', 'PruneLast=true'];
  expect(edited(start, (list) => syncOption(list, 'Prune').set('confirm'))).toEqual([
    'Future=x',
    'PruneLast=true',
    'Prune=confirm',
  ]);
  expect(edited(start, (list) => syncOption(list, 'Prune').set(''))).toEqual(['Future=x', 'PruneLast=true']);
});

it('removes only the finalizer that cascades', () => {
  expect(
    edited(['other', 'resources-finalizer.argocd.argoproj.io/background'], (list) => cascade(list).set(false)),
  ).toEqual(['other']);
});

it('pauses automatic syncs without forgetting their choices', () => {
  const on: Spec = { syncPolicy: { automated: { prune: true } } };
  const off = edited(on, (spec) => automation(spec).set(false)) ?? {};
  expect(off).toEqual({ syncPolicy: { automated: { prune: true, enabled: false } } });
  expect(edited(off, (spec) => automation(spec).set(true))).toEqual(on);
  expect(edited<Spec>({}, (spec) => automation(spec).set(true))).toEqual({ syncPolicy: { automated: {} } });
  expect(edited<Spec>({ syncPolicy: { automated: {} } }, (spec) => automation(spec).set(false))).toEqual({});
});

it('gives a source one tool', () => {
  expect(explicitTool({ directory: {}, helm: { releaseName: 'web' } })).toBe('helm');
  expect(explicitTool({ directory: {} })).toBeUndefined();
  expect(withTool({ ...a, helm: { releaseName: 'web' } }, 'plugin')).toEqual({ ...a, plugin: {} });
});

it("finds an image's name", () => {
  expect(['reg:5000/web:1', 'reg:5000/web', 'reg:5000/web=other:2', 'reg:5000/web:1@sha256:ab'].map(imageName)).toEqual(
    Array(4).fill('reg:5000/web'),
  );
});
