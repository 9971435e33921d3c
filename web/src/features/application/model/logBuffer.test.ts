import { expect, test } from 'vitest';
import { LogBuffer } from './logBuffer';

function fill(limits: { lines: number; characters: number; line: number }, texts: string[]) {
  const buffer = new LogBuffer(limits);
  for (const text of texts) buffer.add('pod', '', text);
  return buffer.view();
}

test('keeps the last lines, each with the id that it came with', () => {
  const { lines, dropped } = fill(
    { lines: 3, characters: 100, line: 100 },
    Array.from({ length: 1000 }, (_, i) => String(i)),
  );
  expect(lines.map(({ id, text }) => [id, text])).toEqual([
    [997, '997'],
    [998, '998'],
    [999, '999'],
  ]);
  expect(dropped).toBe(997);
});

test('long lines push more out', () => {
  expect(
    fill({ lines: 9, characters: 10, line: 10 }, ['a', 'b', 'ccc', 'ddddddd']).lines.map(({ text }) => text),
  ).toEqual(['ccc', 'ddddddd']);
});

test('a line past the limit says that it was cut', () => {
  expect(fill({ lines: 9, characters: 100, line: 4 }, ['abcdefgh']).lines[0]?.text).toMatch(/^abcd… .*download/);
});
