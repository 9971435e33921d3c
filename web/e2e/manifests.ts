import { randomBytes } from 'node:crypto';
import { kedge } from './harness';

export const marks = (annotations: Record<string, string>) =>
  Object.fromEntries(Object.entries(annotations).map(([name, value]) => [`argocd.argoproj.io/${name}`, value]));

/** A file for each object, named for it. */
export const files = (...objects: { kind: string; metadata: { name: string } }[]) =>
  Object.fromEntries(objects.map((object) => [`${object.kind}-${object.metadata.name}.json`, object]));

export const configMap = (name: string, data: Record<string, string> = {}, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, annotations },
  data,
});

interface Workload {
  /** Without it, there are two containers, whose images are named for them and have `tag`. */
  image?: string;
  tag?: string;
  replicas?: number;
  wave?: number;
  /** Asks for a node that the cluster lacks, so its Pods stay pending. */
  pending?: boolean;
  log?: string;
}

export function deployment(name: string, { image, tag = '1.0', replicas = 1, wave = 0, pending, log }: Workload = {}) {
  const labels = { app: name };
  const containers = (image ? [name] : [name, 'proxy']).map((container) => ({
    name: container,
    image: `registry.example.test/${image ?? `${container}:${tag}`}`,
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

export const manifest = <Metadata>(kind: string, metadata: Metadata, spec: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind,
  metadata,
  spec,
});

/** An Application for a parent to deploy. Its repository and its namespace have its name. */
export const child = (name: string, wave = 0) =>
  manifest(
    'Application',
    { name, namespace: 'argocd', annotations: marks({ 'sync-wave': String(wave) }) },
    {
      project: 'default',
      source: { repoURL: kedge.repoURL(name), path: '.' },
      destination: { name: 'in-cluster', namespace: name },
      syncPolicy: { automated: {}, syncOptions: ['CreateNamespace=true'] },
    },
  );

export const automated = { syncPolicy: { automated: { prune: true } } };

/** A repository's files: a chart, and a kustomization. */
export const renderable = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': 'greeting: hello\nimage: {repository: registry.example.test/shop, tag: 1.4.0}\n',
  'chart/values-prod.yaml': 'greeting: good day\n',
  'chart/templates/a.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {greeting: "{{ .Values.greeting }}"}\n',
  'overlay/kustomization.yaml': 'resources: [web.yaml]\n',
  'overlay/web.yaml': deployment('web', { image: 'web:1.0' }),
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

/** A public key in the form of known_hosts. */
export const hostKey = () =>
  `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\vssh-ed25519\0\0\0 '), randomBytes(32)]).toString('base64')}`;
