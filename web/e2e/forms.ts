import { randomBytes } from 'node:crypto';
import type { Locator, Page } from '@playwright/test';
import { expect, kedge } from './harness';

type Scope = Page | Locator;

export const button = (scope: Scope, name: string) => scope.getByRole('button', { name, exact: true });

export const group = (scope: Scope, name: string) => scope.getByRole('group', { name, exact: true });

/** A control by its label, which ends in a star if it is required. */
export const field = (scope: Scope, label: string) =>
  scope.getByLabel(new RegExp(`^${label}[\\s*]*$`)).and(scope.locator('input, textarea, select'));

/** Fills in fields, and leaves each, so that no list of suggestions covers the next. */
export async function fill(scope: Scope, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) {
    await field(scope, label).fill(value);
    await field(scope, label).blur();
  }
}

export async function pick(page: Page, input: Locator, name: string) {
  await input.click();
  await page.getByRole('option', { name, exact: true }).click();
}

export const view = (page: Page, name: string) =>
  page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();

export async function typeYaml(page: Page, text: string) {
  await page.getByRole('textbox', { name: /as YAML/ }).click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

export async function choose(page: Page, entry: string, action: string) {
  await button(page, `Actions for ${entry}`).click();
  await page.getByRole('menuitem', { name: action }).click();
}

export async function confirm(page: Page, name: string, verb: string) {
  const dialog = page.getByRole('dialog');
  await expect(button(dialog, verb)).toBeDisabled();
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await button(dialog, verb).click();
  await expect(dialog).toBeHidden();
}

/** What Kubernetes has at a JSON path of an object. */
export async function stored(object: string, path: string): Promise<unknown> {
  return (JSON.parse(await kedge.kubectl('get', object, `--output=jsonpath-as-json={${path}}`)) as unknown[])[0];
}

export const patch = (object: string, change: object) =>
  kedge.kubectl('patch', object, '--type=merge', `--patch=${JSON.stringify(change)}`);

export const manifest = (kind: string, metadata: object, spec: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind,
  metadata,
  spec,
});

/** A public key in the form of known_hosts. */
export const hostKey = () =>
  `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\vssh-ed25519\0\0\0 '), randomBytes(32)]).toString('base64')}`;

export async function ownCluster() {
  const read = (path: string) => kedge.kubectl('config', 'view', '--raw', '--flatten', `--output=jsonpath={${path}}`);
  return {
    server: await read('.clusters[0].cluster.server'),
    authority: atob(await read('.clusters[0].cluster.certificate-authority-data')),
    token: (await kedge.kubectl('create', 'token', 'default')).trim(),
  };
}

export const deployment = (name: string, image: string) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: "${name}"}
spec:
  selector: {matchLabels: {app: "${name}"}}
  template:
    metadata: {labels: {app: "${name}"}}
    spec: {containers: [{name: main, image: "${image}"}]}
`;

/** A repository's files: a chart, and a kustomization. */
export const renderable = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': 'greeting: hello\nimage: {repository: registry.example.test/shop, tag: 1.4.0}\n',
  'chart/values-prod.yaml': 'greeting: good day\n',
  'chart/templates/a.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {greeting: "{{ .Values.greeting }}"}\n',
  'overlay/kustomization.yaml': 'resources: [web.yaml]\n',
  'overlay/web.yaml': deployment('web', 'registry.example.test/web:1.0'),
};

/** A set with an Application for each name, from the folder of that name. The first is of the stage test, the others of prod. */
export const listSet = (name: string, repo: string, names: string[], more: object = {}) =>
  manifest(
    'ApplicationSet',
    { name },
    {
      generators: [{ list: { elements: names.map((id, i) => ({ id, stage: i === 0 ? 'test' : 'prod' })) } }],
      template: {
        metadata: { name: `${name}-{{id}}`, labels: { stage: '{{stage}}' } },
        spec: {
          project: 'default',
          source: { repoURL: kedge.repoURL(repo), path: '{{id}}', targetRevision: 'main' },
          destination: { name: 'in-cluster', namespace: 'default' },
        },
      },
      ...more,
    },
  );

/** Syncs the stage test, and leaves prod waiting. */
export const strategy = {
  type: 'RollingSync',
  rollingSync: {
    steps: [
      { matchExpressions: [{ key: 'stage', operator: 'In', values: ['test'] }] },
      { matchExpressions: [{ key: 'stage', operator: 'In', values: ['prod'] }], maxUpdate: 0 },
    ],
  },
};
