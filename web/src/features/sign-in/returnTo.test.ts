import { expect, test } from 'vitest';
import { returnTo } from './returnTo';

const base = 'https://cd.example.com/kedge';

test.each([`${base}/applications/argocd/web?node=a`, '/kedge/map'])('%s is returned to', (asked) => {
  expect(returnTo(asked, base)).toBe(new URL(asked, base).href);
});

test.each([
  null,
  'https://other.example.com/kedge/map',
  '//other.example.com/kedge/',
  '/\\other.example.com',
  'javascript:alert(1)',
  '/kedge/../other',
  '/kedge-other/map',
  '/kedge/login',
  '/kedge/auth/logout',
])('%s is not', (asked) => expect(returnTo(asked, base)).toBe(`${base}/applications`));
