import { describe, expect, it } from 'vitest';
import { changedFields, type Draft, draftOf, maskedProxy, methodsFor, settled } from './model';

const repo = 'https://git.example.com/app.git';

describe('an edit of a repository', () => {
  const start = draftOf({ repo, type: 'git', proxy: 'http://me:xxxxx@proxy', enableLfs: true }, [
    'username',
    'password',
  ]);
  const edit = (values: Draft['values'], more: Partial<Draft> = {}) => ({
    ...start,
    values: { ...start.values, ...values },
    ...more,
  });

  it.each<[string, Draft, string[]]>([
    ['nothing', edit({}), []],
    ['a switch', edit({ enableLfs: undefined, name: '' }), ['enableLfs']],
    ['a new password', edit({ password: 'new' }), ['password']],
    ['a removed user name', edit({}, { kept: ['password'] }), ['username']],
    ['another method', edit({ bearerToken: 'new' }, { method: 'bearer' }), ['bearerToken', 'username', 'password']],
    ['a method that was tried and left', edit({ bearerToken: 'new' }), []],
  ])('writes only what changed: %s', (_, draft, fields) => {
    expect(changedFields(start, draft)).toEqual(fields);
  });

  it('keeps a second stored credential while the method stays', () => {
    const both = draftOf({ repo }, ['password', 'sshPrivateKey']);
    expect(changedFields(both, { ...both, values: { repo, name: 'app' } })).toEqual(['name']);
  });
});

it('sends only the chosen method of a new repository', () => {
  const draft: Draft = { values: { repo: ` ${repo} `, password: 'typed', githubAppID: 7 }, kept: [], method: 'github' };
  expect(settled(draftOf({}), draft).values).toEqual({ repo, githubAppID: 7 });
});

it('offers the methods that suit an address', () => {
  expect(methodsFor({ repo: 'git@example.com:org/app.git' }, 'none')).toEqual(['none', 'ssh']);
  expect(methodsFor({ repo: 'https://me@example.com:8443/app' }, 'none')).toContain('password');
  expect(methodsFor({ type: 'helm' }, 'github')).toEqual(['none', 'password', 'github', 'azureIdentity']);
});

it('knows the masks of a proxy', () => {
  const proxies = ['http://me:xxxxx@proxy', 'http://***@proxy', 'http://me:secret@proxy', undefined];
  expect(proxies.map((proxy) => !!maskedProxy(proxy))).toEqual([true, true, false, false]);
});
