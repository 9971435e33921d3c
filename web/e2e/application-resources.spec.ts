import { readFile } from 'node:fs/promises';
import { awaited } from './cluster';
import { answer, button, drawerTab } from './controls';
import { check, checkNarrow, expect, kedge, test } from './harness';
import { automated, configMap, deployment, files } from './manifests';

const app = 'app-parts';
const log = '$CONTAINER is listening\n\u001b[31mfailed\u001b[0m <b>once</b>\n';
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { word: 'hush' } };
const drawer = (node: string, tab: string) => `/applications/argocd/${app}?node=${node}&tab=${tab}`;
const podName = () => kedge.kubectl('get', 'pods', `--namespace=${app}`, '--output=jsonpath={.items[0].metadata.name}');

test.beforeAll(async () => {
  await kedge.commit(app, files(deployment('web', { log }), configMap('settings', { colour: 'blue' }), secret));
  await kedge.createApp(app, app, '.', automated);
  await awaited(app, 'deployment/web', '.status.conditions[?(@.type=="Available")].status').toBe('True');
});

test('logs are followed, filtered and downloaded, and a terminal answers', async ({ page }) => {
  await kedge.signIn(page);
  await page.goto(`/applications/argocd/${app}`);
  const pod = await podName();
  const annotate = (annotation: string) =>
    kedge.kubectl('annotate', 'pod', pod, `--namespace=${app}`, '--overwrite', `sandbox.kedge.dev/${annotation}`);
  await expect(page.getByRole('link', { name: `Pod ${pod}` })).toBeVisible();
  await check(page);
  await page.getByRole('link', { name: `Pod ${pod}` }).click();
  await drawerTab(page, 'Logs').click();
  const lines = page.getByRole('log');
  await expect(lines).toHaveText('web is listeningfailed <b>once</b>');
  await check(page);
  await checkNarrow(page);

  await annotate(`log=${log}${Array.from({ length: 3000 }, (_, i) => `request ${i}`).join('\n')}`);
  await expect(lines.getByText('request 2999')).toBeInViewport();
  await expect(lines).not.toContainText('listening');
  await lines.press('Home');
  await expect(lines).toContainText('listening');
  await button(page, 'Newest lines').click();
  await expect(lines.getByText('request 2999')).toBeInViewport();

  await page.getByLabel('Lines', { exact: true }).selectOption('All lines');
  await page.getByLabel('Container', { exact: true }).selectOption('proxy');
  await page.getByRole('dialog').getByRole('searchbox').fill('LISTEN');
  await expect(lines).toHaveText('proxy is listening');
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toBe('proxy is listening\n');

  await annotate('previous-log=stopped listening');
  await page.getByRole('switch', { name: 'Previous container' }).click();
  await expect(lines).toHaveText('stopped listening');
  await page.reload();
  await expect(lines).toHaveText('stopped listening');

  await drawerTab(page, 'Terminal').click();
  await expect(page.locator('.xterm-rows')).toContainText('$');
  await page.keyboard.type('hello');
  await page.keyboard.press('Control+j');
  await expect(page.locator('.xterm-rows')).toContainText(`${pod} said hello`);
  await page.keyboard.press('Escape');
  await check(page);
  await expect(page.getByText('Connected')).toBeVisible();
});

test('a resource is edited, scaled and deleted', async ({ page, allowErrors }) => {
  await kedge.signIn(page);
  await page.goto(drawer(`/ConfigMap/${app}/settings`, 'live'));
  await answer(page, 'Edit');
  await page.getByLabel('Edited manifest').getByText('blue').click();
  await page.keyboard.press('End');
  await page.keyboard.type('-green');
  await kedge.kubectl('patch', 'configmap', 'settings', `--namespace=${app}`, '--patch={"data": {"theirs": "kept"}}');
  await answer(page, 'Save');
  await awaited(app, 'configmap/settings', '.data').toBe('{"colour":"blue-green","theirs":"kept"}');
  await expect(page.getByLabel('Live manifest')).toContainText('blue-green');
  await drawerTab(page, 'Diff').click();
  await expect(page.getByLabel('Diff of ConfigMap settings, before')).toContainText('blue-green');
  await drawerTab(page, 'Desired').click();
  await expect(page.getByLabel('Desired manifest')).toContainText('colour: blue');

  await page.goto(drawer(`/Secret/${app}/login`, 'live'));
  await answer(page, 'Edit');
  await page.getByLabel('Edited manifest').getByText('word', { exact: true }).dblclick();
  await page.keyboard.type('renamed');
  await answer(page, 'Save');
  await expect(page.getByText('A masked value cannot be moved or copied')).toBeVisible();
  await answer(page, 'Cancel');

  await page.goto(drawer(`apps/Deployment/${app}/web`, 'summary'));
  const pod = await podName();
  await answer(page, 'Actions');
  await page.getByRole('menuitem', { name: 'Scale' }).click();
  await page.getByRole('textbox', { name: 'replicas' }).fill('2');
  await answer(page, 'Scale');
  await awaited(app, 'deployment/web', '.spec.replicas').toBe('2');

  await page.goto(`/applications/argocd/${app}?view=list&kind=Pod`);
  await expect(page.getByRole('row')).toHaveCount(3);
  await check(page);
  await checkNarrow(page);
  await page.getByRole('link', { name: pod }).click();
  await answer(page, 'Delete');
  await expect(page.getByRole('dialog')).toHaveCount(2);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(1);
  await expect(button(page, 'Delete')).toBeFocused();
  await answer(page, 'Delete');
  // The drawer reads the Pod again at each change, until it hears that it has gone.
  allowErrors(new RegExp(`40[04].*resourceName=${pod}`));
  await page.getByLabel(`Type ${pod} to confirm`).fill(pod);
  await answer(page, 'Delete');
  await expect(page.getByText('This resource has gone')).toBeVisible();
});

test('a reader is told why each control is off', async ({ page }) => {
  await kedge.signIn(page, 'viewer');
  await page.goto(`/applications/argocd/${app}`);
  await expect(button(page, 'Sync')).toHaveAccessibleDescription(
    `You need the permission "applications, sync, default/${app}".`,
  );
  await expect(button(page, 'Sync')).toBeDisabled();
  await page.goto(drawer(`/Pod/${app}/${await podName()}/0`, 'exec'));
  await expect(page.getByText('You may not open terminals')).toBeVisible();
  await expect(button(page, 'Delete')).toHaveAccessibleDescription(/delete\/\/Pod/);
  await check(page);
});
