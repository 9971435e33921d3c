import { patch } from './cluster';
import { check, checkNarrow, expect, test } from './harness';
import { configMap } from './manifests';

test('a password leads back to the page that was asked for, until signing out', async ({
  page,
  kedge,
  allowErrors,
}) => {
  await page.goto('/applications?health=Degraded');
  await expect(page.getByRole('heading', { name: 'Sign in to Kedge' })).toBeVisible();
  await check(page);
  await checkNarrow(page);

  allowErrors(/401.*\/api\/v1\/session$/);
  await page.getByLabel('Username').fill('admin');
  await page.getByRole('textbox', { name: 'Password' }).fill('not the password');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText(/invalid username or password/i);

  await page.getByRole('textbox', { name: 'Password' }).fill(await kedge.adminPassword());
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL('/applications?health=Degraded');

  await page.getByRole('button', { name: 'admin' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(page.getByRole('heading', { name: 'Sign in to Kedge' })).toBeVisible();
});

test('Dex leads back to the page that was asked for', async ({ page }) => {
  await page.goto('/map?problems=true');
  await page.getByRole('link', { name: 'Sign in with SSO' }).click();
  await page.locator('#login').fill('operator@example.test');
  await page.locator('#password').fill('password');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL('/map?problems=true');
  await expect(page.getByRole('button', { name: 'operator@example.test' })).toBeVisible();
});

test('a session that ends leads to signing in, and back', async ({ page, kedge, allowErrors }) => {
  await kedge.signIn(page);
  await page.goto('/applications?search=none');
  await expect(page.getByText('No Application matches')).toBeVisible();

  allowErrors(/status of 401/);
  await page.request.post('/auth/logout', { maxRedirects: 0 });
  await expect(page.getByText('Your session has ended')).toBeVisible();
  await page.getByLabel('Username').fill('admin');
  await page.getByRole('textbox', { name: 'Password' }).fill(await kedge.adminPassword());
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL('/applications?search=none');
});

test.describe('with an Application', () => {
  test.beforeAll(async ({ kedge }) => {
    await kedge.commit('links', { 'a/a.json': configMap('a') });
    await kedge.createApp('links', 'links', 'a');
  });

  test("Argo CD's links open with no sign-in where anonymous access is on", async ({ page, kedge, request }) => {
    const policy = (role: string | null) => patch('configmap/argocd-rbac-cm', { data: { 'policy.default': role } });
    const status = async () => (await request.get('/api/v1/applications/links')).status();
    try {
      await policy('role:readonly');
      await kedge.configure({ 'users.anonymous.enabled': 'true' });
      await expect.poll(status).toBe(200);

      await page.goto('/applications?proj=default&search=links');
      await expect(page.getByRole('link', { name: 'links', exact: true })).toBeVisible();
      await expect(page.getByRole('button', { name: 'New application' })).toHaveAccessibleDescription(/not signed in/);
      await page.goto('/applications/argocd/links');
      await expect(page.getByRole('heading', { name: 'links', level: 1 })).toBeVisible();
      await page.getByRole('button', { name: 'Sign in' }).click();
      await expect(page).toHaveURL(/\/login\?return_url=.*links$/);
    } finally {
      await policy(null);
      await kedge.configure({ 'users.anonymous.enabled': '' });
      await expect.poll(status).toBe(401);
    }
  });

  test('it all works under a path prefix', async ({ page, kedge, request }) => {
    const status = async () => (await request.get('/api/version')).status();
    try {
      await kedge.apply(configMap('argocd-cmd-params-cm', { 'server.rootpath': '/tools/cd' }));
      await expect.poll(status).toBe(404);

      await page.goto('/tools/cd');
      await page.getByLabel('Username').fill('admin');
      await page.getByRole('textbox', { name: 'Password' }).fill(await kedge.adminPassword());
      await page.keyboard.press('Enter');
      await page.getByRole('link', { name: 'links', exact: true }).click();
      await expect(page).toHaveURL('/tools/cd/applications/argocd/links');
      await page.reload();
      await expect(page.getByText('OutOfSync').first()).toBeVisible();
    } finally {
      await page.close();
      await kedge.kubectl('delete', 'configmap', 'argocd-cmd-params-cm');
      await expect.poll(status).toBe(200);
    }
  });
});
