import { expect, measure, test } from './harness';

const total = 10_000;

test('the list, with 10,000 Applications', async ({ browser, page, kedge }) => {
  // The statuses below must stay as they are written.
  await kedge.stop('application-controller');
  await kedge.stop('appset-controller');
  const app = (i: number) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: `app-${i}`, labels: { benchmark: 'list' } },
    spec: {
      project: `p${i % 100}`,
      source: { repoURL: kedge.repoURL('none'), path: `apps/${i}` },
      destination: { name: `c${i % 20}`, namespace: `n${i % 500}` },
    },
    status: { sync: { status: i % 50 ? 'Synced' : 'OutOfSync' }, health: { status: i % 200 ? 'Healthy' : 'Degraded' } },
  });
  await kedge.createAll(
    '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications',
    Array.from({ length: total }, (_, i) => app(i)),
  );

  await kedge.signIn(page);
  await page.goto('/applications?labels=benchmark');
  await expect(page.getByText('10,000 Applications')).toBeAttached({ timeout: 120_000 });
  const scripts = await page.evaluate(() =>
    (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith('.js'))
      .map((entry) => entry.encodedBodySize),
  );
  const kilobytes = Math.round(scripts.reduce((sum, size) => sum + size) / 1000);
  console.log(`compressed script of the first page: ${kilobytes} kB`);
  expect.soft(kilobytes).toBeLessThan(300);
  await page.close();

  const median = await measure(browser, '/applications?labels=benchmark', 'tbody tr:nth-child(50)');
  expect(median).toBeLessThan(1000);
});

test.afterAll(async ({ kedge }) => {
  await kedge.kubectl(
    'delete',
    '--raw=/apis/argoproj.io/v1alpha1/namespaces/argocd/applications?labelSelector=benchmark',
  );
  await kedge.start();
});
