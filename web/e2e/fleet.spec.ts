import type { Page } from '@playwright/test';
import { check, checkNarrow, expect, test } from './harness';
import { automated, child, configMap, deployment, files } from './manifests';

const row = (page: Page, name: string) =>
  page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });
const names = (page: Page) => page.getByRole('table').getByRole('link');

test.beforeAll(async ({ kedge }) => {
  await kedge.commit('fleet', {
    'fine/a.json': configMap('a'),
    'manual/a.json': configMap('a', { value: '1' }),
    'stuck/d.json': deployment('d', { pending: true }),
  });
  await Promise.all([
    kedge.createApp('fleet-fine', 'fleet', 'fine', automated, { labels: { tier: 'web' } }),
    kedge.createApp('fleet-manual-1', 'fleet', 'manual'),
    kedge.createApp('fleet-manual-2', 'fleet', 'manual'),
    kedge.createApp('fleet-stuck', 'fleet', 'stuck', automated),
  ]);
  await kedge.waitFor('fleet-fine', 'Synced/Healthy');
  await kedge.waitFor('fleet-stuck', 'Synced/Progressing');
});

test('problems come first, and filters are kept in the URL', async ({ page, kedge }) => {
  await kedge.signIn(page);
  await page.goto('/');
  await page.getByLabel('Filter by name').fill('fleet-');
  await expect(names(page)).toHaveText(['fleet-manual-1', 'fleet-manual-2', 'fleet-stuck', 'fleet-fine']);
  await check(page);
  await checkNarrow(page);

  await page.getByRole('button', { name: 'Missing 2' }).click();
  await page.getByRole('button', { name: 'Namespace' }).click();
  await page.getByRole('checkbox', { name: 'fleet-manual-2', exact: true }).click();
  await expect(page).toHaveURL('/applications?search=fleet-&health=Missing&namespace=fleet-manual-2');
  await page.reload();
  await expect(names(page)).toHaveText(['fleet-manual-2']);

  await page.getByRole('button', { name: 'Clear filters' }).click();
  await page.getByLabel('Labels').fill('tier=web');
  await page.keyboard.press('Enter');
  await page.getByText('Tiles').click({ force: true });
  await expect(page.getByRole('list', { name: 'Applications' }).getByRole('link')).toHaveText(['fleet-fine']);
  await check(page);
});

test('a read-only user is refused, and told why', async ({ page, kedge }) => {
  await kedge.signIn(page, 'viewer');
  await page.goto('/applications?search=fleet-manual');
  await expect(page.getByRole('button', { name: 'New application' })).toBeDisabled();
  await page.getByLabel('Select this page').check();
  const sync = page.getByRole('button', { name: 'Sync', exact: true });
  // It is also off, with no reason yet, until the server has answered.
  await expect(sync).toHaveAccessibleDescription(/applications, sync/);
  await expect(sync).toBeDisabled();
  await sync.hover();
  await expect(page.getByRole('tooltip')).toContainText('applications, sync');
  await sync.press('Enter');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect((await page.request.post('/api/v1/applications/fleet-manual-1/sync', { data: {} })).status()).toBe(403);
});

test('several are synced at once, and a push arrives without a reload', async ({ page, kedge }) => {
  await kedge.signIn(page);
  await page.goto('/applications?search=fleet-manual');
  await page.getByLabel('Select fleet-manual-1').check();
  await page.getByRole('button', { name: 'Select all 2' }).click();
  await expect(page.getByText('2 selected')).toBeVisible();
  await page.getByRole('button', { name: 'Sync', exact: true }).click();
  await page.getByRole('dialog', { name: 'Sync 2 Applications' }).getByRole('button', { name: 'Sync' }).click();
  await expect(page.getByRole('button', { name: 'Synced 2' })).toBeVisible();

  const commit = await kedge.commit('fleet', { 'manual/a.json': configMap('a', { value: '2' }) });
  await expect(row(page, 'fleet-manual-1')).toContainText(commit.slice(0, 7));
  await expect(row(page, 'fleet-manual-1')).toContainText(/ConfigMap.*OutOfSync/);

  await page.getByLabel('Select this page').check();
  await page.getByRole('button', { name: 'Refresh' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Refresh' }).click();
  await expect(page.getByText('Refreshed 2 Applications')).toBeVisible();
});

test('a lost connection is shown, and resumes by itself', async ({ page, kedge, allowErrors }) => {
  allowErrors(/ERR_CONNECTION|ERR_INCOMPLETE|ERR_EMPTY_RESPONSE|status of 503/);
  await kedge.createApp('fleet-brief', 'fleet', 'fine');
  await kedge.signIn(page);
  await page.goto('/applications?search=fleet-');
  await expect(row(page, 'fleet-brief')).toBeVisible();
  try {
    await kedge.stop('api-server');
    await expect(page.getByText('Connection lost')).toBeVisible();
    await expect(row(page, 'fleet-fine')).toBeVisible();
    await kedge.kubectl('delete', 'application', 'fleet-brief');
  } finally {
    await kedge.start();
  }
  await expect(page.getByText('Connection lost')).toBeHidden();
  await expect(row(page, 'fleet-brief')).toBeHidden();
  await expect(row(page, 'fleet-fine')).toBeVisible();
});

test('the palette finds an Application by the keyboard alone', async ({ page, kedge }) => {
  await kedge.signIn(page);
  await page.goto('/nowhere');
  await expect(page.getByText('There is no such page')).toBeVisible();
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('combobox', { name: 'Search' })).toBeFocused();
  await page.keyboard.type('fleet-manual');
  await expect(page.getByRole('option')).toHaveText([/fleet-manual-1/, /fleet-manual-2/]);
  await check(page);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL('/applications/argocd/fleet-manual-2');
});

test('text from Git and the cluster stays text', async ({ page, kedge }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await kedge.commit(
    'markup',
    { [`${markup}/${markup}.yaml`]: 'apiVersion: v1\nkind: ConfigMap\nmetadata: [' },
    markup,
  );
  await kedge.createApp('markup', 'markup', markup, { info: [{ name: markup, value: 'javascript:alert(1)' }] });
  await kedge.configure({ 'ui.bannercontent': markup, 'ui.bannerurl': 'javascript:alert(1)' });
  await kedge.signIn(page);
  try {
    await kedge.served('/api/v1/settings').toContain('onerror');
    const response = await page.goto('/applications?search=markup');
    expect(await response?.headerValue('Content-Security-Policy')).toMatch(/default-src 'none'; script-src 'self';/);
    await expect(row(page, 'markup')).toContainText(`${markup}.yaml`);
    await page.getByRole('link', { name: 'markup', exact: true }).click();
    await expect(page.getByText(`${markup}.yaml`).first()).toBeVisible();
    await expect(page.getByRole('button', { name: 'Close the banner' })).toBeVisible();
    await expect(page.locator('img[src=x], a[href^=javascript]')).toHaveCount(0);
  } finally {
    await kedge.configure({ 'ui.bannercontent': '', 'ui.bannerurl': '' });
  }
});

test('the map shows waves, and marks what is blocking', async ({ page, kedge }) => {
  await kedge.commit('map-db', files(deployment('db', { pending: true })));
  await kedge.commit('map-web', files(configMap('web')));
  await kedge.commit('map-root', files(child('map-db', -1), child('map-web', 1)));
  await kedge.createApp('map-root', 'map-root', '.', automated);
  await kedge.served('/api/v1/applications?name=map-root').toContain('map-root');
  await kedge.signIn(page);
  await page.goto('/map');
  await page.getByPlaceholder('Focus on an Application').fill('map-ro');
  await page.getByRole('option', { name: 'map-root' }).click();
  await expect(page.getByRole('link', { name: /^map-db/ })).toContainText(/Blocking.*wave -1/);
  await expect(page.getByRole('link', { name: /^fleet-/ })).toHaveCount(0);
  await check(page);
  await checkNarrow(page);

  await kedge.commit('map-db', files(deployment('db')));
  await expect(page.getByRole('link', { name: /^map-web/ })).toContainText('wave 1');
  await expect(page.getByText('Blocking')).toHaveCount(0);
  await page.getByRole('link', { name: /^map-web/ }).click();
  await expect(page).toHaveURL('/applications/argocd/map-web');
});
