import type { Page } from '@playwright/test';
import { expect, kedge } from './harness';

export const marks = (annotations: Record<string, string>) =>
  Object.fromEntries(Object.entries(annotations).map(([name, value]) => [`argocd.argoproj.io/${name}`, value]));

/** A file for each object, named for it. */
export const files = (...objects: { kind: string; metadata: { name: string } }[]) =>
  Object.fromEntries(objects.map((object) => [`${object.kind}-${object.metadata.name}.json`, JSON.stringify(object)]));

export const configMap = (name: string, data: Record<string, string>, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, annotations },
  data,
});

interface Workload {
  tag?: string;
  replicas?: number;
  wave?: number;
  /** Asks for a node that the cluster lacks, so its Pods stay pending. */
  pending?: boolean;
  log?: string;
}

export function deployment(name: string, { tag = '1.0', replicas = 1, wave = 0, pending, log }: Workload = {}) {
  const labels = { app: name };
  const containers = [name, 'proxy'].map((container) => ({
    name: container,
    image: `registry.example.test/${container}:${tag}`,
  }));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, annotations: marks({ 'sync-wave': String(wave) }) },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, annotations: { 'sandbox.kedge.dev/log': log } },
        spec: { containers, nodeSelector: pending ? { disk: 'none-has-this' } : undefined },
      },
    },
  };
}

export const service = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { selector: { app: name }, ports: [{ port: 80 }] },
});

export const hook = (name: string, phase: string) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name, annotations: marks({ hook: phase }) },
  spec: {
    template: { spec: { restartPolicy: 'Never', containers: [{ name, image: `registry.example.test/${name}:1.0` }] } },
  },
});

export const child = (name: string, wave = 0) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name, namespace: 'argocd', annotations: marks({ 'sync-wave': String(wave) }) },
  spec: {
    project: 'default',
    source: { repoURL: kedge.repoURL(name), path: '.' },
    destination: { name: 'in-cluster', namespace: name },
    syncPolicy: { automated: {}, syncOptions: ['CreateNamespace=true'] },
  },
});

export const automated = { syncPolicy: { automated: { prune: true } } };

/** A field of an object, or "" if there is no such object. */
export const field = (namespace: string, object: string, path: string) =>
  expect.poll(() =>
    kedge.kubectl('get', object, `--namespace=${namespace}`, '--ignore-not-found', `--output=jsonpath={${path}}`),
  );

/** Syncs as kubectl would, and waits for the entry in the history. */
export async function sync(app: string, id: number) {
  await kedge.kubectl('patch', 'application', app, '--type=merge', '--patch={"operation": {"sync": {"prune": true}}}');
  await field('argocd', `application/${app}`, '.status.history[*].id').toContain(String(id));
}

export const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });

export const tab = (page: Page, name: string) => page.getByRole('main').getByRole('tab', { name });

export const drawerTab = (page: Page, name: string) => page.getByRole('dialog').getByRole('tab', { name });

/** Clicks a button of the uppermost dialog. */
export const answer = (page: Page, name: string) =>
  page.getByRole('dialog').last().getByRole('button', { name, exact: true }).click();
