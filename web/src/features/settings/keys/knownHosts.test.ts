import { expect, it } from 'vitest';
import { exactHostPattern, parseKnownHosts } from './knownHosts';

it('reads known_hosts as people save it', () => {
  expect(parseKnownHosts('\ufeff# a:22 SSH-2.0\r\n\r\na,[b]:2222\tssh-ed25519 AAAA a comment\r\n')).toEqual([
    { host: 'a', type: 'ssh-ed25519', key: 'AAAA' },
    { host: '[b]:2222', type: 'ssh-ed25519', key: 'AAAA' },
  ]);
});

it.each([
  ['\nssh-ed25519 AAAA me@host', 'Line 2'],
  ['@revoked a ssh-rsa AAAA', 'marker'],
  ['# nothing', 'no host key'],
])('refuses %j', (text, message) => {
  expect(() => parseKnownHosts(text)).toThrow(message);
});

it('deletes a wildcard entry, and not the hosts that it covers', () => {
  expect(exactHostPattern('*.example.com')).toBe('\\*.example.com');
});
