import { expect, it } from 'vitest';
import { editable, formatPolicy, parsePolicy, renamed, withEdit } from './model';

it('reads and writes a policy line', () => {
  const permission = parsePolicy('shop', 'ci', 'p,proj:shop:ci, applications ,sync, shop/team/web, deny');
  expect(permission).toEqual({ resource: 'applications', action: 'sync', object: 'team/web', effect: 'deny' });
  expect(formatPolicy('shop', 'ci', permission ?? {})).toBe('p, proj:shop:ci, applications, sync, shop/team/web, deny');
});

it('renames a role in its own lines alone', () => {
  const foreign = 'p, proj:shop:ci, applications, get, bank/*, allow';
  expect(
    renamed({ name: 'ci', policies: ['p, proj:shop:ci, logs, get, shop/*, allow', foreign] }, 'shop', 'store', 'cd'),
  ).toEqual({
    name: 'cd',
    policies: ['p, proj:store:cd, logs, get, store/*, allow', foreign],
  });
});

it('saves with the stored version and tokens', () => {
  const items = [{ id: 'a', iat: 1 }];
  const stored = {
    metadata: { name: 'shop', resourceVersion: '7' },
    spec: { roles: [{ name: 'ci', jwtTokens: items }] },
    status: { jwtTokensByRole: { ci: { items } } },
  };
  expect(editable(stored)).toEqual({ metadata: { name: 'shop' }, spec: { roles: [{ name: 'ci' }] } });
  expect(withEdit(stored, editable(stored))).toMatchObject({ metadata: stored.metadata, status: stored.status });
});
