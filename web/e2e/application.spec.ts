import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { awaited, sync } from './cluster';
import { answer, button, drawerTab, tab } from './controls';
import { check, checkNarrow, expect, root, test } from './harness';
import { automated, child, configMap, deployment, files, hook, manifest, marks } from './manifests';

test.beforeEach(({ page, kedge }) => kedge.signIn(page));

test('a diff is read, one resource is synced, and a prune says what it deletes', async ({ page, kedge }) => {
  const app = 'app-sync';
  const markup = '<img src=x onerror=alert(1)>';
  await kedge.commit(
    app,
    files(configMap('colours', { sky: 'blue' }), configMap('sizes', { shoe: '41' }), configMap('old')),
  );
  await kedge.createApp(app, app, '.');
  await sync(app, 0);
  await page.goto(`/applications/${app}?view=diff`);
  await expect(page.getByText('The cluster matches the source')).toBeVisible();

  await kedge.commit(
    app,
    { ...files(configMap('colours', { sky: markup }), configMap('sizes', { shoe: '42' })), 'ConfigMap-old.json': null },
    `Paint ${markup}`,
  );
  await expect(page.getByText(`Paint ${markup}`)).toBeVisible();
  await expect(page.getByLabel('Diff of ConfigMap colours, before')).toContainText('sky: blue');
  await expect(page.getByLabel('Diff of ConfigMap colours, after')).toContainText(markup);
  await expect(page.getByRole('region', { name: 'Why it is out of sync' })).toContainText('Automatic sync is off');
  await page.getByText('Inline', { exact: true }).click();
  await expect(page).toHaveURL(/diff=inline/);
  await check(page);
  await checkNarrow(page);

  await button(page, 'Sync colours').click();
  await expect(page.getByRole('dialog').getByRole('status').last()).toHaveText('1 to change');
  await check(page);
  await answer(page, 'Sync');
  await awaited(app, 'configmap/colours', '.data.sky').toBe(markup);
  await expect(button(page, 'Sync colours')).toBeHidden();
  await awaited(app, 'configmap/sizes', '.data.shoe').toBe('41');

  await button(page, 'Review and sync').click();
  await page.getByLabel('Prune', { exact: true }).check();
  await page.getByLabel('Dry run').check();
  await answer(page, 'Start the dry run');
  await expect(page.getByRole('list', { name: 'Sync' })).toContainText('old');
  await expect(page.getByRole('heading', { name: 'Dry run' })).toBeVisible();
  await awaited(app, 'configmap/old', '.metadata.name').toBe('old');

  await button(page, 'Review and sync').click();
  await page.getByLabel('Prune', { exact: true }).check();
  await expect(page.getByRole('dialog').getByRole('status').last()).toHaveText('1 to delete, 1 to change');
  await page.getByRole('dialog').getByText('Options').click();
  await page.getByLabel('Replace instead of patching').check();
  await page.getByLabel('Force', { exact: true }).check();
  await expect(page.getByRole('dialog').getByRole('status').last()).toHaveText(
    '1 to delete, 2 to delete and create again',
  );
  await page.getByLabel('Replace instead of patching').uncheck();
  await answer(page, 'Sync and delete 1');
  await awaited(app, 'configmap/old', '.metadata.name').toBe('');
  await awaited(app, 'configmap/sizes', '.data.shoe').toBe('42');
});

test('two deployments are compared, and a rollback holds until it is released', async ({ page, kedge }) => {
  const app = 'app-rollback';
  const remade = configMap('remade', {}, marks({ 'sync-options': 'Replace=true,Force=true' }));
  await kedge.commit(app, files(configMap('settings', { release: 'first' }), remade), 'Release the first');
  await kedge.createApp(app, app, '.', automated);
  await kedge.waitFor(app, 'Synced');
  await kedge.commit(
    app,
    files(configMap('settings', { release: 'second' }), configMap('added')),
    'Release the second',
  );
  await page.goto(`/applications/argocd/${app}?view=history`);
  await button(page, 'Changes in #1').click();
  await expect(page.getByLabel('Diff of ConfigMap settings, after')).toContainText('release: second');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('list', { name: 'Deployments' })).toContainText('Release the first');
  await check(page);

  await button(page, 'Roll back to #0').click();
  await expect(page.getByLabel('Diff of ConfigMap settings, after')).toContainText('release: first');
  await expect(page.getByRole('list', { name: /^Will be deleted and created again/ })).toHaveText(/^ConfigMap remade/);
  const before = await kedge.kubectl(
    'get',
    'configmap/remade',
    `--namespace=${app}`,
    '--output=jsonpath={.metadata.uid}',
  );
  await page.getByLabel('Prune', { exact: true }).check();
  await answer(page, 'Roll back and delete 2');
  await awaited(app, 'configmap/settings', '.data.release').toBe('first');
  await awaited(app, 'configmap/added', '.metadata.name').toBe('');
  await awaited(app, 'configmap/remade', '.metadata.uid').not.toBe(before);

  await page
    .getByRole('region', { name: 'A rollback holds it' })
    .getByRole('button', { name: 'Release the hold' })
    .click();
  await awaited(app, 'configmap/settings', '.data.release').toBe('second');
});

test('the causes lead from a root to a pending Pod, and its sync is terminated', async ({ page, kedge }) => {
  await kedge.commit(
    'app-db',
    files(
      hook('migrate', 'PreSync'),
      deployment('db', { pending: true }),
      configMap('later', {}, marks({ 'sync-wave': '1' })),
    ),
  );
  await kedge.commit('app-root', files(child('app-db'), configMap('last', {}, marks({ 'sync-wave': '1' }))));
  await kedge.createApp('app-root', 'app-root', '.', automated);
  await page.goto('/applications/argocd/app-root');
  await expect(page.getByRole('list', { name: 'Causes' }).getByRole('listitem')).toHaveText(
    [
      /app-root.*waits for wave 0/,
      /app-db.*waits for wave 0/,
      /Deployment db/,
      /ReplicaSet db-/,
      /Pod db-.*unschedulable/,
    ],
    { timeout: 90_000 },
  );
  await expect(page.getByRole('link', { name: 'Go to app-db' })).toHaveAttribute('href', '/applications/argocd/app-db');
  await check(page);
  await checkNarrow(page);

  await page.getByRole('link', { name: /^Open Pod db-/ }).click();
  await expect(page).toHaveURL(/applications\/argocd\/app-db\?node=/);
  await drawerTab(page, 'Events').click();
  await expect(page.getByRole('dialog').getByRole('list', { name: 'Events' })).toContainText('FailedScheduling');
  await check(page);
  await page.keyboard.press('Escape');

  await page.getByRole('link', { name: 'See the operation' }).click();
  await expect(page.getByRole('list', { name: 'PreSync' })).toContainText(/1 of 1 done.*migrate/);
  await expect(page.getByRole('list', { name: 'Sync', exact: true })).toContainText(
    /Waiting.*Wave 0.*db.*Not begun.*Wave 1.*later/,
  );
  await check(page);
  await button(page, 'Terminate').click();
  await answer(page, 'Terminate');
  await expect(page.getByRole('region', { name: 'Why the sync failed' })).toContainText(/terminated/i);
});

test('a child in another cluster does not lead to its namesake here', async ({ page, kedge }) => {
  const app = 'app-afar';
  const definition = await readFile(join(root, 'deploy/crds/argoproj.io_applications.yaml'), 'utf8');
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } };
  await kedge.addCluster(app);
  await kedge.commit(app, { 'definition.yaml': definition, ...files(namespace, child(app)) });
  await kedge.createApp(app, app, '.', { ...automated, destination: { name: app, namespace: 'argocd' } });
  await kedge.waitFor(app, 'Synced');
  const lookedUp = page.waitForResponse(/\/api\/v1\/clusters\?/);
  await page.goto(`/applications/argocd/${app}`);
  await lookedUp;
  await page
    .getByRole('list', { name: 'Resource tree' })
    .getByRole('link', { name: `Application ${app}` })
    .click();
  await expect(drawerTab(page, 'Live')).toBeVisible();
  await expect(page.locator(`a[href$="/${app}"]`)).toHaveCount(0);
});

test('a guarded prune is approved, and the Application is deleted', async ({ page, kedge, allowErrors }) => {
  const app = 'app-delete';
  const many = files(...Array.from({ length: 12 }, (_, i) => configMap(`extra-${i}`)));
  await kedge.commit(app, {
    ...many,
    ...files(configMap('goes'), configMap('stays', {}, marks({ 'sync-options': 'Delete=false' }))),
  });
  await kedge.createApp(app, app, '.', automated);
  await kedge.waitFor(app, 'Synced');
  await page.goto(`/applications/argocd/${app}`);
  await button(page, '14 ConfigMaps').click();
  await expect(page.getByRole('link', { name: 'ConfigMap extra-2, Synced' })).toBeVisible();

  await kedge.commit(app, Object.fromEntries(Object.keys(many).map((path) => [path, null])));
  await button(page, 'Review and approve').click();
  await expect(page.getByRole('list', { name: 'Will be deleted' }).getByRole('listitem')).toHaveCount(12);
  await page.getByLabel(`Type ${app} to confirm`).fill(app);
  await answer(page, 'Approve');
  await kedge.waitFor(app, 'Synced');

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(page.getByRole('list', { name: 'Will be deleted' }).getByRole('listitem')).toHaveText([/goes/]);
  await expect(page.getByRole('list', { name: 'Will stay' }).getByRole('listitem')).toHaveText([/stays.*Delete=false/]);
  await expect(button(page, 'Delete')).toBeDisabled();
  await check(page);
  // A read that is under way as the Application goes is refused.
  allowErrors(/403.*\/applications\/app-delete/);
  await page.getByLabel(`Type ${app} to confirm`).fill(app);
  await answer(page, 'Delete');
  await expect(page.getByText(`${app} has been deleted`)).toBeVisible();
  await awaited(app, 'configmap/goes', '.metadata.name').toBe('');
  await awaited(app, 'configmap/stays', '.metadata.name').toBe('stays');
  await page.goto(`/applications/argocd/${app}-never`);
  await expect(page.getByText('This does not exist, or you may not see it')).toBeVisible();
});

test('an Application of another namespace, with two sources, is synced to an earlier revision of one', async ({
  page,
  kedge,
}) => {
  const app = 'app-sources';
  await kedge.commit('app-one', files(configMap('one', { from: 'one' })), 'Add the first source');
  const earlier = await kedge.commit('app-two', files(configMap('two', { age: 'earlier' })));
  await kedge.commit('app-two', files(configMap('two', { age: 'later' })), 'Change the second source');
  await kedge.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: app } });
  await kedge.apply(configMap('argocd-cmd-params-cm', { 'application.namespaces': app }));
  const destination = { name: 'in-cluster', namespace: app };
  await kedge.apply(
    manifest('AppProject', { name: app }, { sourceNamespaces: [app], sourceRepos: ['*'], destinations: [destination] }),
  );
  const sources = ['app-one', 'app-two'].map((repo) => ({ repoURL: kedge.repoURL(repo), path: '.' }));
  await kedge.apply(manifest('Application', { name: app, namespace: app }, { project: app, sources, destination }));
  await kedge.served(`/api/v1/applications?appNamespace=${app}`).toContain('OutOfSync');

  await page.goto(`/applications/${app}/${app}`);
  await expect(page.getByText('Add the first source')).toBeVisible();
  await expect(page.getByText('Change the second source')).toBeVisible();
  await button(page, 'Sync').click();
  await page.getByRole('dialog').getByText('Options').click();
  const previewed = page.waitForResponse((reply) => reply.url().includes(earlier));
  await page.getByLabel('Revision of app-two').fill(earlier);
  // The list is made anew, and folded, for the revision that was typed.
  await previewed;
  await expect(button(page.getByRole('dialog'), 'Sync')).toBeEnabled();
  await button(page, /Create ConfigMap two/).click();
  await expect(page.getByRole('group', { name: 'Diff of ConfigMap two' })).toContainText('age: earlier');
  await answer(page, 'Sync');
  await awaited(app, 'configmap/two', '.data.age').toBe('earlier');
  await tab(page, 'History').click();
  await expect(page.getByRole('list', { name: 'Deployments' })).toContainText(earlier.slice(0, 7));
});
