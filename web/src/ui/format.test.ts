import { expect, test } from 'vitest';
import { ago, shortRevision, webAddress } from './format';

test.each([
  ['https://git.example.com/a.git', 'https://git.example.com/a.git'],
  ['https://me:secret@git.example.com/a', 'https://git.example.com/a'],
  ['javascript:alert(1)', undefined],
  [' JaVa\tScript:alert(1)', undefined],
  ['data:text/html,x', undefined],
  ['//example.com', undefined],
  ['git@example.com:a/b.git', undefined],
])('the link %j leads to %j', (href, want) => expect(webAddress(href)).toBe(want));

test.each([
  ['a'.repeat(40), 'aaaaaaa'],
  [`sha256:${'b'.repeat(64)}`, 'sha256:bbbbbbb'],
  ['1.22.333-rc.4444', '1.22.333-rc.4444'],
])('the revision %s is shown as %s', (revision, want) => expect(shortRevision(revision)).toBe(want));

test.each([
  [-59, 'just now'],
  [5, 'just now'],
  [-119, '1 minute ago'],
  [-3 * 86_400, '3 days ago'],
  [7200, 'in 2 hours'],
])('%d seconds from now is %s', (seconds, want) => expect(ago(new Date(seconds * 1000), 0)).toBe(want));
