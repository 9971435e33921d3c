import { describe, expect, it } from 'vitest';
import { Cursor } from './cursor';
import { fromManifest, type Shapes, toManifest } from './document';
import { ConflictError, rebase, rebaseOrThrow } from './merge';
import { editableMetadata, newMetadata, withMetadata } from './metadata';

interface Sample {
  unknown?: number;
  policy?: { automated?: { prune?: boolean }; options?: string[] };
  rows?: { name?: string }[];
}

function edited(start: Sample, edit: (root: Cursor<Sample>) => void) {
  let result: Sample | undefined;
  edit(new Cursor(start, (value) => (result = value)));
  return result;
}

describe('a cursor', () => {
  it('makes the parents of a field, and leaves the rest alone', () => {
    expect(edited({ unknown: 1 }, (root) => root.at('policy').at('options').push('a'))).toEqual({
      unknown: 1,
      policy: { options: ['a'] },
    });
  });

  it('removes what becomes empty, but for an exact field and a row', () => {
    expect(edited({ policy: { options: ['a'] } }, (root) => root.at('policy').at('options').set([]))).toEqual({});
    expect(
      edited({ policy: { automated: { prune: true } } }, (root) =>
        root.at('policy').exact('automated').at('prune').set(false),
      ),
    ).toEqual({
      policy: { automated: {} },
    });
    expect(edited({ rows: [{ name: 'a' }] }, (root) => root.at('rows').items()[0]?.at('name').set(''))).toEqual({
      rows: [{}],
    });
  });

  it('removes a row', () => {
    expect(
      edited({ rows: [{ name: 'a' }, { name: 'b' }] }, (root) => root.at('rows').items()[0]?.set(undefined)),
    ).toEqual({ rows: [{ name: 'b' }] });
  });
});

describe('rebase', () => {
  it.each<[string, object, object, object, object, string[]]>([
    ['changes to different fields', { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 1, b: 2, c: 3 }, { a: 2, b: 2, c: 3 }, []],
    ['removals on both sides', { a: 1, b: 1 }, { b: 1 }, { a: 1 }, {}, []],
    ['a block that both add', {}, { l: { x: 1 } }, { l: { constructor: 2 } }, { l: { x: 1, constructor: 2 } }, []],
    ['the same change', { a: 1 }, { a: 2 }, { a: 2 }, { a: 2 }, []],
    ['one field', { s: { a: 1 } }, { s: { a: 2 } }, { s: { a: 3 } }, { s: { a: 2 } }, ['s.a']],
    ['one list', { l: [1] }, { l: [1, 2] }, { l: [0, 1] }, { l: [1, 2] }, ['l']],
    ['a change within what the other removed', { s: { a: 1 } }, { s: { a: 2 } }, {}, { s: { a: 2 } }, ['s']],
  ])('%s', (_, base, mine, theirs, merged, paths) => {
    const result = rebase(base, mine, theirs);
    expect(result.merged).toEqual(merged);
    expect(result.conflicts.map((conflict) => conflict.path)).toEqual(paths);
  });

  it('overwrites only the value that was shown', () => {
    const accepted = [{ path: 'a', mine: 2, theirs: 3 }];
    expect(() => rebaseOrThrow({ a: 1 }, { a: 2 }, { a: 3 })).toThrow(ConflictError);
    expect(rebaseOrThrow({ a: 1 }, { a: 2 }, { a: 3 }, accepted)).toEqual({ a: 2 });
    expect(() => rebaseOrThrow({ a: 1 }, { a: 2 }, { a: 4 }, accepted)).toThrow(ConflictError);
  });
});

describe('a manifest', () => {
  const text = { type: 'string' };
  const shapes: Shapes = {
    v1alpha1Thing: { type: 'object', properties: { spec: { $ref: '#/definitions/spec' } } },
    spec: {
      type: 'object',
      properties: {
        repoURL: text,
        any: {},
        files: { type: 'array', items: text },
        labels: { type: 'object', additionalProperties: text },
      },
    },
  };

  it('comes back as it went', () => {
    const object = {
      spec: { repoURL: '1.10', any: { on: 'no', empty: {}, none: null, lines: 'a\n b\n' }, files: [''] },
    };
    expect(fromManifest('Thing', toManifest('Thing', object), shapes)).toEqual(object);
  });

  it.each([
    ['kind: Other', 'must be Thing'],
    ['spec: {repoUrl: a}', 'spec.repoUrl is not a known field. Write repoURL.'],
    ['spec: {repoURL: 1.10}', 'spec.repoURL must be text'],
    ['spec: {files: a}', 'spec.files must be a list'],
    ['spec: {files: [null]}', 'spec.files[0] must be text'],
    ['spec: {labels: {a: true}}', 'spec.labels.a must be text'],
  ])('refuses %j', (given, message) => {
    expect(() => fromManifest('Thing', given, shapes)).toThrow(message);
  });
});

describe('metadata', () => {
  const applied = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  const stored = { name: 'web', namespace: 'argocd', uid: '1', annotations: { ...applied, team: 'a' } };

  it('keeps what is not shown', () => {
    expect(editableMetadata(stored)).toEqual({ name: 'web', namespace: 'argocd', annotations: { team: 'a' } });
    expect(withMetadata(stored, { name: 'web' })).toEqual({ ...stored, annotations: applied });
  });

  it('of a copy has no owner', () => {
    const copy = { name: 'b', ownerReferences: [{}], annotations: { 'argocd.argoproj.io/tracking-id': 'root:…' } };
    expect(newMetadata(copy)).toStrictEqual({ name: 'b' });
  });

  it('refuses another name', () => {
    expect(() => withMetadata(stored, { name: 'other' })).toThrow('name');
  });
});
