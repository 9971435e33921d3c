import { button, confirm, group, typeYaml, view } from './controls';
import { check, checkNarrow, expect, kedge, test } from './harness';
import { automated, deployment, listSet, strategy } from './manifests';

const names = ['a', 'b', 'c', 'd', 'e', 'f'];

test.beforeAll(() =>
  kedge.commit(
    'sets',
    Object.fromEntries(
      [...names, 'g'].map((name, i) => [`${name}/a.yaml`, deployment(`sets-${name}`, { image: `sets:1.${9 + i}` })]),
    ),
  ),
);
test.beforeEach(({ page }) => kedge.signIn(page));

test('a set is made, an edit is previewed, and its deletions are approved', async ({ page }) => {
  await page.goto('/applicationsets');
  await page.getByRole('link', { name: 'New set' }).click();
  await typeYaml(page, JSON.stringify(listSet('sets', 'sets', names, { strategy })));
  await button(page, 'Create').click();
  await expect(page.getByRole('tab', { name: 'Applications (6)' })).toBeVisible();
  await expect(group(page, 'Step 1')).toContainText('1 of 1 done');
  await expect(group(page, 'Step 2')).toContainText('0 of 5 done');
  await check(page);
  await checkNarrow(page);

  await page.goto('/applications/argocd/sets-a/edit');
  await expect(page.getByRole('alert')).toContainText('The ApplicationSet sets writes this Application');

  await page.goto('/applicationsets/argocd/sets/edit');
  await typeYaml(page, JSON.stringify(listSet('sets', 'sets', ['a', 'g'])));
  await view(page, 'Preview');
  await expect(page.getByRole('heading', { name: /1 created, \d changed, 5 deleted/ })).toBeVisible();
  await page.getByRole('button', { name: 'sets-g' }).click();
  await expect(page.getByText('path: g')).toBeVisible();
  await check(page);
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toContainText('This deletes 5 Applications');
  await confirm(page, 'sets', 'Save');

  await button(page, 'Review and approve').click();
  await expect(page.getByRole('dialog')).toContainText('sets-b, sets-c, sets-d, sets-e, sets-f');
  await confirm(page, 'sets', 'Approve');
  await expect(page.getByRole('tab', { name: 'Applications (2)' })).toBeVisible();

  await button(page, 'Delete').click();
  await expect(page.getByRole('dialog')).toContainText('This deletes 2 Applications');
  await confirm(page, 'sets', 'Delete');
  await expect(page).toHaveURL('/applicationsets');
  await expect(page.getByRole('link', { name: 'sets', exact: true })).toBeHidden();
  await check(page);
});

test('a version that lags is marked', async ({ page }) => {
  await kedge.commit('versions', {
    'old/a.yaml': deployment('web', { image: 'lagging:1.9' }),
    'new/a.yaml': deployment('web', { image: 'lagging:1.10' }),
  });
  for (const age of ['old', 'new']) await kedge.createApp(`versions-${age}`, 'versions', age, automated);
  for (const age of ['old', 'new']) await kedge.waitFor(`versions-${age}`, 'Synced');
  await page.goto('/versions?search=lagging&lagging=true');
  await expect(button(page, '1.10')).toBeVisible();
  await check(page);
  await checkNarrow(page);
  await page.getByRole('button', { name: /^1\.9.*behind 1\.10/ }).click();
  await expect(page.getByRole('dialog').getByRole('link')).toHaveText('versions-old');
});
