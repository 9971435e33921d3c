import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { ownCluster, patch, stored } from './cluster';
import { button, choose, confirm, field, fill, group } from './controls';
import { check, checkNarrow, expect, kedge, test } from './harness';
import { hostKey } from './manifests';

test.beforeEach(({ page }) => kedge.signIn(page));

const entry = (page: Page, hasText: string) => page.getByRole('listitem').filter({ hasText });

async function submit(page: Page, verb: string) {
  await button(page.getByRole('dialog'), verb).click();
  await expect(page.getByRole('dialog')).toBeHidden();
}

/** The decoded data of the Secret of a type that has this value under some key. */
async function secretWith(type: string, value: string) {
  const all = await kedge.kubectl(
    'get',
    'secrets',
    `--selector=argocd.argoproj.io/secret-type=${type}`,
    '--output=json',
  );
  return (JSON.parse(all) as { items: { data: Record<string, string> }[] }).items
    .map(({ data }) => Object.fromEntries(Object.entries(data).map(([key, text]) => [key, atob(text)])))
    .find((data) => Object.values(data).includes(value));
}

/** Makes a token in the dialog, and gives a function that says whether the server takes it. */
async function newToken(page: Page, name: string) {
  await button(page, 'New token').click();
  await fill(page.getByRole('dialog'), { Name: name });
  await button(page, 'Create').click();
  const token = await field(page, 'Token').inputValue();
  await check(page);
  await submit(page, 'Done');
  return async () =>
    (await fetch(new URL('/api/v1/applications', page.url()), { headers: { Authorization: `Bearer ${token}` } })).ok;
}

test('a project is made, edited and deleted', async ({ page }) => {
  await page.goto('/settings');
  await expect(entry(page, 'default')).toBeVisible();
  await check(page);
  await page.getByRole('link', { name: 'New project' }).click();
  for (const noun of ['repository', 'destination', 'role', 'permission']) await button(page, `Add ${noun}`).click();
  await fill(page, { 'Address or pattern': '*', "Cluster's name": 'in-cluster' });
  await fill(group(page, 'Clusters and namespaces'), { Namespace: 'shop-*' });
  await fill(group(page, 'Role 1'), { Name: 'ci', Action: 'sync' });
  await fill(page.getByRole('region', { name: 'General' }), { Name: 'settings' });
  await button(page, 'Create').click();
  await expect(page).toHaveURL('/settings/projects/settings');
  const works = await newToken(page, 'pipeline');

  await page.getByRole('link', { name: 'Edit' }).click();
  for (const noun of ['window', 'cluster-wide kind']) await button(page, `Add ${noun}`).click();
  await fill(page, { From: '* * * * *', For: '1h', Kind: 'Namespace' });
  await check(page);
  await checkNarrow(page);
  await patch('appproject/settings', { spec: { description: 'Theirs' } });
  await button(page, 'Save').click();
  await expect(page.getByText('Active now')).toBeVisible();
  await check(page);
  expect(await stored('appproject/settings', '.spec')).toMatchObject({
    description: 'Theirs',
    sourceRepos: ['*'],
    destinations: [{ name: 'in-cluster', namespace: 'shop-*' }],
    clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
    roles: [{ name: 'ci', policies: ['p, proj:settings:ci, applications, sync, settings/*, allow'] }],
    syncWindows: [{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] }],
  });

  expect(await works()).toBe(true);
  await choose(page, 'pipeline', 'Revoke');
  await confirm(page, 'pipeline', 'Revoke');
  expect(await works()).toBe(false);

  await button(page, 'Delete').click();
  await confirm(page, 'settings', 'Delete');
  await expect(page).toHaveURL('/settings/projects');
  expect(await kedge.kubectl('get', 'appproject/settings', '--ignore-not-found')).toBe('');
});

test.describe('a private repository', () => {
  const login = { 'User name': 'ci', 'Password or token': 'open sesame' };
  // The sandbox's Git host, behind a password.
  const front = createServer((incoming, reply) => {
    if (incoming.headers.authorization !== `Basic ${btoa('ci:open sesame')}`)
      return void reply.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
    const { method, headers, url = '' } = incoming;
    incoming.pipe(
      request(new URL(url, kedge.repoURL('')), { method, headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode!, answer.headers)),
      ),
    );
  });
  let host: string;
  let url: string;

  test.beforeAll(async () => {
    await kedge.commit('org/private', { a: 'b' });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    host = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
    url = `${host}/org/private.git`;
  });
  test.afterAll(() => front.close().closeAllConnections());

  test('is tested and added, and an edit keeps its password', async ({ page, allowErrors }) => {
    await page.goto('/settings/repos');
    await button(page, 'Add repository').click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Credentials').selectOption('password');
    await fill(dialog, { Address: url, ...login, 'Password or token': 'wrong' });
    allowErrors(/400.*\/connection\/test$/);
    await button(dialog, 'Test connection').click();
    await expect(dialog.getByRole('alert')).toContainText('connectivity');
    await fill(dialog, login);
    await button(dialog, 'Test connection').click();
    await expect(dialog.getByRole('alert')).toHaveText('Connected.');
    await check(page);
    await submit(page, 'Add');
    await expect(entry(page, url)).toContainText('Connected');
    await check(page);
    await checkNarrow(page);

    await choose(page, url, 'Edit');
    await expect(field(dialog, 'Password or token')).toHaveValue('');
    await fill(dialog, { Name: 'private' });
    await button(dialog, 'Test connection').click();
    await expect(dialog.getByRole('alert')).toHaveText('Connected.');
    await submit(page, 'Save');
    expect(await secretWith('repository', url)).toEqual({
      url,
      type: 'git',
      name: 'private',
      username: 'ci',
      password: 'open sesame',
    });

    await choose(page, url, 'Remove');
    await confirm(page, 'private.git', 'Remove');
    await expect(entry(page, url)).toBeHidden();
  });

  test('can have its credentials from a template, whose method can be changed', async ({ page }) => {
    const prefix = `${host}/org`;
    await page.goto('/settings/repos');
    await button(page, 'Add template').click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Credentials').selectOption('password');
    await fill(dialog, { 'Addresses that begin with': prefix, ...login, 'Repository to test with': url });
    await button(dialog, 'Test connection').click();
    await expect(dialog.getByRole('alert')).toHaveText('Connected.');
    await submit(page, 'Add');

    await choose(page, prefix, 'Edit');
    await field(dialog, 'Credentials').selectOption('github');
    await fill(dialog, { 'App ID': '7', 'GitHub Enterprise API': host, 'Private key': 'a key' });
    await submit(page, 'Save');
    expect(await secretWith('repo-creds', prefix)).toEqual({
      url: prefix,
      type: 'git',
      githubAppID: '7',
      githubAppEnterpriseBaseUrl: host,
      githubAppPrivateKey: 'a key',
    });

    await choose(page, prefix, 'Remove');
    await confirm(page, 'org', 'Remove');
    expect(await secretWith('repo-creds', prefix)).toBeUndefined();
  });
});

test('a cluster is added, and an edit keeps its token', async ({ page }) => {
  const { server, authority, token } = await ownCluster();
  await page.goto('/settings/clusters');
  await button(page, 'Add cluster').click();
  const dialog = page.getByRole('dialog');
  await fill(dialog, { Name: 'settings-edge', 'API server': server, Token: token, 'Certificate authority': authority });
  await check(page);
  await submit(page, 'Add');
  await expect(entry(page, 'settings-edge')).toContainText('Connected');
  const before = await secretWith('cluster', server);

  await choose(page, 'settings-edge', 'Edit');
  await button(dialog, 'Add label').click();
  await fill(dialog, { Key: 'stage', Value: 'prod' });
  await submit(page, 'Save');
  await expect(entry(page, 'settings-edge')).toContainText('stage=prod');
  expect(before?.config).toContain(token);
  expect(await secretWith('cluster', server)).toEqual(before);
  await check(page);

  await choose(page, 'settings-edge', 'Remove');
  await confirm(page, 'settings-edge', 'Remove');
  await expect(entry(page, 'settings-edge')).toBeHidden();
});

test('certificates, host keys and GPG keys come and go', async ({ page, allowErrors }) => {
  const dialog = page.getByRole('dialog');
  const upload = (file: string | { name: string; mimeType: string; buffer: Buffer }) =>
    dialog.locator('input[type=file]').setInputFiles(file);
  await page.goto('/settings/certs');
  await button(page, 'Add certificate').click();
  await fill(dialog, { Host: 'tls.example.test', Certificates: (await ownCluster()).authority });
  await submit(page, 'Add');

  const host = '[ssh.example.test]:2222';
  await button(page, 'Add host keys').click();
  await upload({
    name: 'known_hosts',
    mimeType: 'text/plain',
    buffer: Buffer.from(`\ufeff# scanned\r\n${host} ${hostKey()}\r\n`, 'utf16le'),
  });
  await expect(field(dialog, 'Lines of known_hosts')).toHaveValue(/^# scanned\n\[ssh/);
  await submit(page, 'Add');
  const other = `${host} ${hostKey()}`;
  await button(page, 'Add host keys').click();
  await fill(dialog, { 'Lines of known_hosts': other });
  allowErrors(/400.*\/certificates\?upsert=false$/);
  await button(dialog, 'Add').click();
  await submit(page, 'Replace it');
  expect(await stored('configmap/argocd-ssh-known-hosts-cm', '.data.ssh_known_hosts')).toBe(`${other}\n`);
  await check(page);
  for (const name of [host, 'tls.example.test']) {
    await choose(page, name, 'Remove');
    await confirm(page, name, 'Remove');
    await expect(entry(page, name)).toBeHidden();
  }

  await page.getByRole('link', { name: 'GPG keys' }).click();
  await button(page, 'Add key').click();
  await upload(join(import.meta.dirname, 'signer.asc'));
  await expect(field(dialog, 'Public keys')).not.toHaveValue('');
  await submit(page, 'Add');
  await expect(entry(page, 'Release <release@example.test>')).toBeVisible();
  await check(page);
  const [id = ''] = Object.keys((await stored('configmap/argocd-gpg-keys-cm', '.data')) as object);
  await choose(page, id, 'Remove');
  await confirm(page, id, 'Remove');
  await expect(page.getByText('No GPG keys')).toBeVisible();
});

test('an account manages its own token and password', async ({ page }) => {
  await kedge.configure({ 'accounts.settings': 'login, apiKey' });
  const currentPassword = await kedge.adminPassword();
  await kedge.served('/api/v1/account').toContain('"settings"');
  await page.goto('/settings/accounts');
  await page.getByRole('link', { name: 'settings', exact: true }).click();
  const change = async (current: string, next: string) => {
    await button(page, 'Change password').click();
    await fill(page, { 'Your current password': current, 'New password': next, 'Repeat it': next });
    await submit(page, 'Change');
  };
  await change(currentPassword, 'the first one');

  expect(
    (await page.request.post('/api/v1/session', { data: { username: 'settings', password: 'the first one' } })).ok(),
  ).toBe(true);
  await page.goto('/user-info');
  await expect(page.getByText('no line of the policy covers it')).toBeVisible();
  await change('the first one', 'the second one');
  const works = await newToken(page, 'script');
  expect(await works()).toBe(true);
  await check(page);
  await checkNarrow(page);
  await choose(page, 'script', 'Revoke');
  await confirm(page, 'script', 'Revoke');
  await expect(page.getByText('settings has no tokens.')).toBeVisible();
  expect(await works()).toBe(false);
});

test('an account is added, disabled and deleted', async ({ page }) => {
  await page.goto('/settings/accounts');
  await button(page, 'Add account').click();
  await fill(page, { Name: 'robot' });
  await field(page, 'Has tokens').check();
  await check(page);
  await submit(page, 'Add');
  expect(await stored('configmap/argocd-cm', '.data')).toMatchObject({ 'accounts.robot': 'apiKey, login' });
  await choose(page, 'robot', 'Edit');
  await field(page, 'Enabled').uncheck();
  await submit(page, 'Save');
  await expect(entry(page, 'robot')).toContainText('Disabled');
  await choose(page, 'robot', 'Delete');
  await confirm(page, 'robot', 'Delete');
  await expect(entry(page, 'robot')).toBeHidden();
  expect(JSON.stringify(await stored('configmap/argocd-cm', '.data'))).not.toContain('robot');
});

test('a reader is told what each control needs', async ({ page }) => {
  await kedge.signIn(page, 'viewer');
  for (const [path, name, needed] of [
    ['projects', 'New project', 'projects, create'],
    ['projects/default', 'Edit', 'projects, update, default'],
    ['repos', 'Add repository', 'repositories, create'],
    ['accounts/admin', 'Change password', 'accounts, update, admin'],
    ['clusters', 'Add cluster', 'clusters, create'],
  ] as const) {
    await page.goto(`/settings/${path}`);
    await expect(button(page, name)).toHaveAccessibleDescription(new RegExp(needed));
    await expect(button(page, name)).toBeDisabled();
  }
  await button(page, 'Actions for in-cluster').click();
  await expect(page.getByRole('menuitem', { name: /Remove.*clusters, delete/ })).toBeDisabled();
});
