import { awaited } from './cluster';
import { button } from './controls';
import { expect, kedge, measure, test } from './harness';
import { automated, configMap, deployment, files } from './manifests';

const app = 'large';
const range = (count: number) => Array.from({ length: count }, (_, i) => i);

test('a tree of 2,000 resources', async ({ page, browser }) => {
  // A Deployment, its ReplicaSet and its three Pods are five resources.
  const workloads = range(200).map((i) => deployment(`service-${i}`, { replicas: 3, pending: i % 50 === 0 }));
  await kedge.commit(
    app,
    files(...workloads, ...range(1000).map((i) => configMap(`settings-${i}`, { value: String(i) }))),
  );
  await kedge.createApp(app, app, '.', automated);
  await kedge.signIn(page);
  await page.goto(`/applications/argocd/${app}`);
  await expect(page.getByText('2,000 resources')).toBeVisible({ timeout: 600_000 });
  await expect(button(page, '196 Deployments')).toBeVisible({ timeout: 600_000 });
  await awaited('argocd', `application/${app}`, '.status.operationState.phase').toBe('Succeeded');

  await page.close();
  // Every name has an "s", so that search unfolds all.
  for (const query of ['', '?search=s']) {
    expect
      .soft(await measure(browser, `/applications/argocd/${app}${query}`, '[aria-label="Resource tree"] a'))
      .toBeLessThan(1000);
  }
});
