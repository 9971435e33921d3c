import { sync } from './cluster';
import { answer, button, drawerTab, tab } from './controls';
import { expect, kedge, shoot, test } from './harness';
import { automated, child, configMap, deployment, files, hook, marks, service } from './manifests';

const log = Array.from({ length: 60 }, (_, i) =>
  i % 9 === 5
    ? `\u001b[31mERROR\u001b[0m payment ${4100 + i} was declined by the provider`
    : `\u001b[32mINFO\u001b[0m  GET /basket/${4100 + i} 200 in ${7 + ((i * 13) % 40)} ms`,
).join('\n');

test('an Application that differs from its source', async ({ page }) => {
  const app = 'storefront';
  const web = (tag: string, replicas = 3) => deployment('storefront', { tag, replicas, wave: 1, log });
  const settings = (currency: string) =>
    configMap('settings', { currency, locale: 'en-GB' }, marks({ 'sync-wave': '-1' }));
  await kedge.commit(
    app,
    files(
      web('2.3.0'),
      service('storefront'),
      deployment('cache'),
      settings('GBP'),
      configMap('banner', { text: 'Sale' }),
      hook('migrate', 'PreSync'),
    ),
    'Add the storefront',
  );
  await kedge.createApp(app, app, '.');
  await sync(app, 0);
  await kedge.commit(app, files(web('2.4.0')), 'Release 2.4.0, with saved baskets');
  await sync(app, 1);
  await kedge.commit(
    app,
    { ...files(web('2.5.0', 4), settings('EUR'), service('cache')), 'ConfigMap-banner.json': null },
    'Release 2.5.0, with prices in euros',
  );
  await kedge.waitFor(app, 'OutOfSync');
  await kedge.signIn(page);

  await page.goto(`/applications/argocd/${app}`);
  await expect(page.getByRole('list', { name: 'Causes' })).toBeVisible();
  await shoot(page, 'application');
  await page.getByText('List', { exact: true }).click();
  await expect(page.getByRole('table')).toBeVisible();
  await shoot(page, 'application-list');
  for (const view of ['Diff', 'Operation', 'Events', 'Details', 'History']) {
    await tab(page, view).click();
    await expect(tab(page, view)).toHaveAttribute('aria-selected', 'true');
    await shoot(page, `application-${view.toLowerCase()}`);
  }
  await button(page, 'Changes in #1').click();
  await expect(page.getByLabel('Diff of Deployment storefront, after')).toBeVisible();
  await shoot(page, 'application-compare');
  await answer(page, 'Close');
  await button(page, 'Roll back to #0').click();
  await shoot(page, 'application-rollback');
  await answer(page, 'Cancel');

  await button(page, 'Sync').click();
  await page.getByLabel('Prune', { exact: true }).check();
  await button(page, /Change ConfigMap settings/).click();
  await page.getByRole('dialog').getByText('Options').click();
  await shoot(page, 'application-sync');
  await answer(page, 'Cancel');

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await shoot(page, 'application-delete');
  await answer(page, 'Cancel');

  await tab(page, 'Resources').click();
  for (const [name, views] of [
    [/^Deployment storefront/, ['Desired', 'Diff', 'Events']],
    [/^Pod storefront-/, ['Summary', 'Live', 'Logs', 'Terminal']],
  ] as const) {
    await page.getByRole('list', { name: 'Resource tree' }).getByRole('link', { name }).first().click();
    for (const view of views) {
      await drawerTab(page, view).click();
      await expect(drawerTab(page, view)).toHaveAttribute('aria-selected', 'true');
      await shoot(page, `resource-${view.toLowerCase()}`);
    }
    await answer(page, 'Close');
  }
});

test('an Application that waits', async ({ page }) => {
  await kedge.commit(
    'orders',
    files(
      hook('migrate', 'PreSync'),
      deployment('postgres', { pending: true }),
      service('postgres'),
      deployment('orders-api', { wave: 1 }),
    ),
    'Move the database to fast disks',
  );
  await kedge.commit('checkout', files(deployment('checkout')));
  await kedge.commit('commerce', files(child('orders'), child('checkout', 1)), 'Start the checkout after the orders');
  await kedge.createApp('commerce', 'commerce', '.', automated);
  await kedge.signIn(page);
  await page.goto('/applications/argocd/commerce');
  await expect(page.getByRole('list', { name: 'Causes' })).toContainText('unschedulable', { timeout: 90_000 });
  await shoot(page, 'application-causes');
  await page.goto('/applications/argocd/orders?operation=true');
  await expect(page.getByRole('list', { name: 'PreSync' })).toBeVisible();
  await shoot(page, 'application-waiting');
});
