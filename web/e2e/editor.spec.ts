import { patch, stored } from './cluster';
import { button, field, fill, group, pick, typeYaml, view } from './controls';
import { check, checkNarrow, expect, kedge, test } from './harness';
import { manifest, renderable } from './manifests';

test.beforeAll(() => kedge.commit('editor', renderable));
test.beforeEach(({ page }) => kedge.signIn(page));

test('an Application is made from what its repository offers', async ({ page }) => {
  await page.goto('/new-application');
  await fill(page, { Name: 'editor-new', Repository: kedge.repoURL('editor'), Namespace: 'editor-new' });
  await pick(page, field(page, 'Revision'), 'main');
  await pick(page, field(page, 'Path'), 'chart');
  await button(page, 'Override greeting').click();
  await fill(group(page, 'Parameters'), { Value: '<b>hi</b>' });
  await fill(page, { Values: 'image: {tag: "2"}' });

  await button(page, 'Add source').click();
  const second = group(page, 'Source 2');
  await fill(second, { Repository: kedge.repoURL('editor'), Path: 'overlay' });
  await button(second, 'Override registry.example.test/web:1.0').click();
  await fill(second, { Image: 'registry.example.test/web:2.0' });
  await page.getByLabel('Sync automatically').check();
  await page.getByLabel('Create the namespace').check();
  await check(page);
  await checkNarrow(page);

  await view(page, 'YAML');
  await expect(page.getByRole('textbox', { name: /as YAML/ })).toContainText('<b>hi</b>');
  await check(page);
  await view(page, 'Form');
  await button(page, 'Create').click();
  await expect(page).toHaveURL('/applications/argocd/editor-new');
  await kedge.waitFor('editor-new', 'Synced');
  expect(await stored('application/editor-new', '.spec.sources')).toEqual([
    {
      repoURL: kedge.repoURL('editor'),
      targetRevision: 'main',
      path: 'chart',
      helm: { parameters: [{ name: 'greeting', value: '<b>hi</b>' }], valuesObject: { image: { tag: '2' } } },
    },
    { repoURL: kedge.repoURL('editor'), path: 'overlay', kustomize: { images: ['registry.example.test/web:2.0'] } },
  ]);
});

test("an edit keeps what the form does not show, and another's change", async ({ page }) => {
  const app = 'application/editor-edit';
  const source = {
    repoURL: kedge.repoURL('editor'),
    path: 'chart',
    targetRevision: 'main',
    helm: { kubeVersion: '1.30.0' },
  };
  await kedge.createApp('editor-edit', 'editor', 'chart', { source });
  await page.goto('/applications/argocd/editor-edit/edit');
  await pick(page, field(page, 'Value files'), 'values-prod.yaml');
  await fill(page, { Namespace: 'mine' });
  await view(page, 'Changes');
  await expect(page.getByText('values-prod.yaml')).toBeVisible();

  await button(page, 'Cancel').click();
  await button(page, 'Keep editing').click();

  await patch(app, { metadata: { labels: { team: 'theirs' } }, spec: { destination: { namespace: 'theirs' } } });
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toContainText('spec.destination.namespace is now "theirs"');
  expect(await stored(app, '.spec.source')).toEqual(source);
  await check(page);
  await button(page, 'Save mine over theirs').click();
  await expect(page).toHaveURL('/applications/argocd/editor-edit');
  expect(await stored(app, '.metadata.labels')).toEqual({ team: 'theirs' });
  expect(await stored(app, '.spec')).toMatchObject({
    destination: { namespace: 'mine' },
    source: { helm: { kubeVersion: '1.30.0', valueFiles: ['values-prod.yaml'] } },
  });
});

test('YAML is checked, and can be saved before it renders', async ({ page, allowErrors }) => {
  const source = { repoURL: kedge.repoURL('editor'), path: 'later' };
  const text = JSON.stringify(
    manifest('Application', { name: 'editor-yaml' }, { source, destination: { name: 'in-cluster' } }),
  );
  await page.goto('/new-application');
  await view(page, 'YAML');
  await typeYaml(page, text.replace('repoURL', 'repoUrl'));
  await expect(page.getByRole('alert')).toContainText('spec.source.repoUrl is not a known field. Write repoURL.');
  await expect(button(page, 'Create')).toBeDisabled();

  allowErrors(/400.*\/api\/v1\/applications\?validate=true/);
  await typeYaml(page, text);
  await button(page, 'Create').click();
  await expect(page.getByRole('alert')).toContainText('"later" does not exist');
  await button(page, 'Create without rendering').click();
  await expect(page).toHaveURL('/applications/argocd/editor-yaml');
  expect(await stored('application/editor-yaml', '.spec.source')).toEqual(source);
});

test('a child warns of its parent, and a reader cannot save it', async ({ page }) => {
  const spec = {
    project: 'default',
    source: { repoURL: kedge.repoURL('editor'), path: 'chart' },
    destination: { name: 'in-cluster', namespace: 'default' },
  };
  await kedge.commit('editor', {
    'children/a.yaml': manifest('Application', { name: 'editor-child', namespace: 'argocd' }, spec),
  });
  await kedge.createApp('editor-parent', 'editor', 'children', { syncPolicy: { automated: { selfHeal: true } } });
  await kedge.waitFor('editor-child', 'OutOfSync');
  await page.goto('/applications/argocd/editor-child/edit');
  await expect(page.getByRole('alert')).toContainText(/editor-parent deploys this one.*at once/);

  await kedge.signIn(page, 'viewer');
  await page.reload();
  await expect(button(page, 'Save')).toHaveAccessibleDescription(/applications, update, default\/editor-child/);
  await expect(button(page, 'Override greeting')).toBeVisible();
});
