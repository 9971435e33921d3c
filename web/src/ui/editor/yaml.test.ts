import { expect, test } from 'vitest';
import { parseYaml, toYaml } from './yaml';

test.each([
  ['CRLF', 'a: 1\r\nb: |\r\n  x\r\n'],
  ['a byte-order mark', '\uFEFFa: 1\nb: |\n  x\n'],
  ['empty documents', '---\n# nothing\n---\na: 1\nb: |\n  x\n---\n'],
  ['a merge key', '<<: {a: 1}\nb: "x\\n"'],
])('%s makes no difference', (_, text) => expect(parseYaml(text)).toEqual({ a: 1, b: 'x\n' }));

test('scalars are read as Kubernetes reads them', () => {
  expect(parseYaml('{a: yes, b: 0644, c: 2026-01-02, d: 12:30}')).toEqual({
    a: true,
    b: 420,
    c: '2026-01-02',
    d: '12:30',
  });
});

test('strings stay strings', () => {
  const value = { list: ['on', 'no', 'y', '1.10', '0644', '1e3', '2026-01-02T03:04:05Z', '', 'null', 'a: b', ' x\n'] };
  expect(parseYaml(toYaml(value))).toEqual(value);
});

test.each([
  ['', /has none/],
  ['a: 1\n---\nb: 2', /has 2/],
  ['- a', /must be an object/],
  ['a: 1\na: 2', /unique at line 2/],
  ['a:\n\tb: 1', /Tabs.*line 2/],
])('%j is refused', (text, reason) => expect(() => parseYaml(text)).toThrow(reason));
