import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownCluster } from './cluster';
import { button, choose, confirm, field, fill, group, typeYaml, view } from './controls';
import { expect, kedge, shoot, test } from './harness';
import { automated, deployment, hostKey, listSet, manifest, renderable, strategy } from './manifests';

test.beforeEach(({ page }) => kedge.signIn(page));

const tall = { width: 1440, height: 2000 };

test('the editor', async ({ page }) => {
  await kedge.commit('shop/checkout', renderable);
  await page.setViewportSize(tall);
  await page.goto('/new-application');
  await fill(page, { Name: 'checkout', Repository: kedge.repoURL('shop/checkout'), Path: 'chart', Namespace: 'shop' });
  await button(page, 'Override image.tag').click();
  await field(page, 'Sync automatically').check();
  await shoot(page, 'application-new');
  await view(page, 'YAML');
  await expect(page.getByText('kind: Application')).toBeVisible();
  await shoot(page, 'application-new-yaml');
});

test('sets and versions', async ({ page }) => {
  const names = ['alder', 'birch', 'cedar', 'elm', 'fir', 'hazel'];
  const tenants = [...names, 'oak'].map(
    (name) =>
      [`${name}/a.yaml`, deployment(name, { image: `bookings:${name === 'alder' ? '2.4.0' : '2.3.1'}` })] as const,
  );
  await kedge.commit('shop/tenants', Object.fromEntries(tenants));
  await kedge.apply(listSet('tenants', 'shop/tenants', names, { strategy }));
  await kedge.createApp('bookings', 'shop/tenants', 'oak', automated);
  await page.goto('/applicationsets/argocd/tenants');
  await expect(group(page, 'Step 1')).toContainText('1 of 1 done');
  await shoot(page, 'set');
  await page.getByRole('link', { name: 'Edit' }).click();
  await expect(page.getByRole('heading', { name: 'Edit tenants' })).toBeVisible();
  await shoot(page, 'set-edit');
  await typeYaml(page, JSON.stringify(listSet('tenants', 'shop/tenants', ['alder', 'oak'], { strategy })));
  await view(page, 'Preview');
  await page.getByRole('button', { name: 'tenants-oak' }).click();
  await shoot(page, 'set-preview');
  await button(page, 'Save').click();
  await confirm(page, 'tenants', 'Save');
  await expect(button(page, 'Review and approve')).toBeVisible();
  await shoot(page, 'set-guard');
  await page.goto('/applicationsets');
  await expect(page.getByText('waits for approval')).toBeVisible();
  await shoot(page, 'sets');
  await page.goto('/versions');
  await expect(page.getByRole('table')).toBeVisible();
  await shoot(page, 'versions');
});

test('settings', async ({ page }) => {
  const post = async (path: string, data: object) =>
    expect(await page.request.post(`/api/v1/${path}`, { data })).toBeOK();
  const repo = kedge.repoURL('shop/storefront');
  await kedge.commit('shop/storefront', renderable);
  await kedge.configure({ 'accounts.ci': 'apiKey' });
  const spec = {
    description: 'The web shop, and its back office',
    sourceRepos: ['https://git.example.test/shop/*', 'https://charts.example.test'],
    destinations: [
      { name: 'in-cluster', namespace: 'shop-*' },
      { name: 'prod-*', namespace: 'shop' },
    ],
    clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name: 'shop-*' }],
    namespaceResourceBlacklist: [{ group: '', kind: 'ResourceQuota' }],
    roles: [
      {
        name: 'ci',
        groups: ['shop-team'],
        policies: ['get', 'sync'].map((action) => `p, proj:shop:ci, applications, ${action}, shop/*, allow`),
      },
    ],
    syncWindows: [
      {
        kind: 'deny',
        schedule: '0 18 * * FRI',
        duration: '62h',
        timeZone: 'Europe/Berlin',
        applications: ['*'],
        manualSync: true,
        description: 'Weekend',
      },
    ],
  };
  await post('projects', { project: manifest('AppProject', { name: 'shop' }, spec) });
  await post('projects/shop/roles/ci/token', { id: 'release-pipeline', expiresIn: 90 * 86_400 });
  await post('repositories', { repo, username: 'ci', password: 'unused' });
  await post('repositories', { repo: kedge.repoURL('shop/retired'), project: 'shop' });
  await post('repocreds', { url: 'https://git.example.test/shop', username: 'ci', password: 'unused' });
  const [certSubType, key = ''] = hostKey().split(' ');
  const serverName = 'git.example.test';
  await post('certificates', {
    items: [
      { serverName, certType: 'ssh', certSubType, certData: btoa(key) },
      { serverName, certType: 'https', certData: btoa((await ownCluster()).authority) },
    ],
  });
  await post('gpgkeys', { keyData: readFileSync(join(import.meta.dirname, 'signer.asc'), 'utf8') });
  await kedge.served('/api/v1/account').toContain('"ci"');
  await post('account/ci/token', { id: 'nightly' });

  await page.goto('/settings/repos');
  await expect(page.getByText('Connected')).toBeVisible();
  await shoot(page, 'settings-repos');
  await choose(page, repo, 'Edit');
  await button(page, 'Test connection').click();
  await expect(page.getByRole('alert')).toBeVisible();
  await shoot(page, 'settings-repo-edit');
  await page.goto('/user-info');
  await expect(page.getByText('Allowed')).toBeVisible();
  await shoot(page, 'user');
  await page.setViewportSize(tall);
  await page.goto('/settings/projects/shop/edit');
  await expect(group(page, 'Role 1')).toBeVisible();
  await shoot(page, 'settings-project-edit');
  await page.setViewportSize({ ...tall, height: 900 });
  for (const path of ['projects', 'projects/shop', 'certs', 'gpgkeys', 'accounts', 'accounts/ci', 'clusters']) {
    await page.goto(`/settings/${path}`);
    await expect(page.getByRole('listitem').first()).toBeVisible();
    await shoot(page, `settings-${path.replace('/', '-')}`);
  }
  await button(page, 'Add cluster').click();
  await shoot(page, 'settings-cluster-new');
  await page.goto('/settings/accounts');
  await button(page, 'Add account').click();
  await fill(page, { Name: 'release' });
  await shoot(page, 'settings-account-new');
});
