import { expect, it } from 'vitest';
import { isOlder, lagOf } from './lag';

it.each([
  ['1.9.0', 'v1.10.0'],
  ['1.26', '1.27.3'],
  ['2.0.0-rc.2', '2.0.0-rc.10'],
  ['2.0.0-rc.1', '2.0.0+build'],
  ['1.26-alpine3.20', '1.27-alpine3.21@sha256:ab'],
  ['15', '16'],
])('%s is older than %s', (older, newer) => {
  expect([isOlder(older, newer), isOlder(newer, older)]).toEqual([true, false]);
});

it.each([
  ['1.27', '1.27.3'],
  ['latest', '1.0'],
  ['1234567', '7654321'],
  ['1.0-alpine', '2.0-debian'],
  ['v1.0.0', '1.0.0'],
])('%s and %s have no order', (a, b) => {
  expect([isOlder(a, b), isOlder(b, a)]).toEqual([false, false]);
});

it('measures each line by its own newest', () => {
  expect(lagOf(['1.1', 'latest', '1.3', '1.2', '0.9-alpine', '1.0-alpine'])).toEqual(
    new Map([
      ['1.1', '1.3'],
      ['1.2', '1.3'],
      ['0.9-alpine', '1.0-alpine'],
    ]),
  );
});
