import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, root, shoot, test } from './harness';
import { automated, deployment } from './manifests';

test('signing in, and an empty fleet', async ({ page, kedge }) => {
  await page.goto('/');
  await expect(page.getByLabel('Username')).toBeVisible();
  await shoot(page, 'sign-in');

  // Other files of screenshots may have run first, so this user may see nothing.
  await kedge.configure({ 'accounts.newcomer': 'login' });
  await kedge.signIn(page, 'newcomer');
  await expect.poll(async () => (await page.request.get('/api/kedge/v1/summaries')).status()).toBe(200);
  await page.goto('/');
  await expect(page.getByText('Deploy your first Application')).toBeVisible();
  await shoot(page, 'empty');
});

test('the example', async ({ page, kedge }) => {
  await kedge.seed('app-of-apps');
  await kedge.apply(
    await readFile(
      join(root, 'deploy/examples/app-of-apps/repos/larkspur/gitops/clusters/production/root.yaml'),
      'utf8',
    ),
  );
  await kedge.commit('larkspur/teams', {
    'search/d.json': deployment('search'),
    'reports/d.json': deployment('reports'),
  });
  await kedge.createApp('search', 'larkspur/teams', 'search', automated, {
    annotations: { 'kedge.dev/depends-on': 'orders-db' },
  });
  await kedge.createApp('reports', 'larkspur/teams', 'reports');
  await kedge.waitFor('orders-db', 'Synced/Progressing');
  await kedge.signIn(page);

  await page.goto('/applications');
  await expect(page.getByText(/waits for wave/).first()).toBeVisible();
  await shoot(page, 'applications');
  await copyFile(join(root, 'web/screenshots/applications-light.png'), join(root, 'docs/dashboard.png'));

  await page.getByText('Tiles').click({ force: true });
  await page.getByLabel('Select reports').check();
  await shoot(page, 'tiles');
  await page.getByRole('button', { name: 'Sync', exact: true }).click();
  await shoot(page, 'bulk-sync');

  await page.goto('/map');
  await expect(page.getByText('Blocking').first()).toBeAttached();
  await shoot(page, 'map');

  await page.keyboard.press('/');
  await page.getByRole('combobox', { name: 'Search' }).fill('or');
  await expect(page.getByRole('option', { name: /orders-db/ })).toBeVisible();
  await shoot(page, 'palette');
});
