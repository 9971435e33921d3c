import { createHmac, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { root, stage } from './stage';

async function control(name: string, order: object): Promise<string> {
  const response = await fetch(`${stage()!.control}/${name}`, { method: 'POST', body: JSON.stringify(order) });
  const answer = await response.text();
  if (!response.ok) throw new Error(`${name}: ${answer}`);
  return answer;
}

const text = (content: string | object) => (typeof content === 'string' ? content : JSON.stringify(content));

const kubectl = (...args: string[]) => control('kubectl', { args });

async function secret(name: string, key: string) {
  const { data } = JSON.parse(await kubectl('get', 'secret', name, '--output=json')) as {
    data: Record<string, string>;
  };
  return Buffer.from(data[key]!, 'base64');
}

let signingKey: Buffer | undefined;

/** A session as the server makes them, which saves each test the half second that a login takes. */
async function token(account: string) {
  signingKey ??= await secret('argocd-secret', 'server.secretkey');
  const now = Math.floor(Date.now() / 1000);
  const claims = { iss: 'argocd', sub: `${account}:login`, jti: randomUUID(), iat: now, nbf: now, exp: now + 3600 };
  const signed = [{ alg: 'HS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${createHmac('sha256', signingKey).update(signed).digest('base64url')}`;
}

/**
 * The sandbox, from outside the browser. The control namespace is `argocd`, and kubectl's default. In files and
 * manifests, `@GIT@` stands for the Git host. Specs share it all, so each names its objects after itself.
 */
export const kedge = {
  kubectl,
  token,

  /** `viewer` may only read. */
  async signIn(page: Page, account: 'admin' | 'viewer' | (string & {}) = 'admin') {
    await page
      .context()
      .addCookies([{ name: 'argocd.token', value: await token(account), url: stage()!.url, httpOnly: true }]);
  },

  adminPassword: async () => (await secret('argocd-initial-admin-secret', 'password')).toString(),

  repoURL: (repo: string) => `${stage()!.git}/${repo}.git`,

  /**
   * Pushes to `main`, making the repository if it must, and sends the webhook. It gives the commit's id.
   * An object is written as JSON, and null deletes a file.
   */
  commit(repo: string, files: Record<string, string | object | null>, message?: string) {
    const entries = Object.entries(files);
    const write = Object.fromEntries(
      entries.flatMap(([path, content]) => (content === null ? [] : [[path, text(content)]])),
    );
    const gone = entries.filter(([, content]) => content === null).map(([path]) => path);
    return control('commit', { name: repo, change: { write, delete: gone, message } });
  },

  /** Serves the repositories of a folder of deploy/examples. */
  seed: (example: string) => control('seed', { name: join(root, 'deploy/examples', example, 'repos') }),

  apply: (manifests: string | object) =>
    control('kubectl', {
      args: ['apply', '--filename=-'],
      input: text(manifests),
    }),

  /** Posts many objects to a collection of Kubernetes, much faster than kubectl does. */
  createAll: (path: string, objects: object[]) => control('create', { name: path, objects }),

  /** An Application of the default project, from a folder to a namespace of its own name. `spec` replaces keys of its spec. */
  createApp: (name: string, repo: string, path: string, spec: object = {}, metadata: object = {}): Promise<string> =>
    kedge.apply({
      apiVersion: 'v1',
      kind: 'List',
      items: [
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
        {
          apiVersion: 'argoproj.io/v1alpha1',
          kind: 'Application',
          metadata: { name, ...metadata },
          spec: {
            project: 'default',
            source: { repoURL: kedge.repoURL(repo), path, targetRevision: 'main' },
            destination: { name: 'in-cluster', namespace: name },
            ...spec,
          },
        },
      ],
    }),

  /** Waits for a state such as `Synced/Healthy`, or a prefix of one. */
  async waitFor(app: string, state: string) {
    const output = '--output=jsonpath={.status.sync.status}/{.status.health.status}';
    const read = async () =>
      (await kubectl('get', 'application', app, '--ignore-not-found', output)).slice(0, state.length);
    await expect.poll(read, { message: `the state of ${app}`, timeout: 90_000, intervals: [500] }).toBe(state);
  },

  /** Waits on what the API server tells the admin, since it hears of a change a moment after Kubernetes does. */
  served: (path: string) =>
    expect.poll(async () => {
      const headers = { Authorization: `Bearer ${await token('admin')}` };
      // A server that is taking up new flags refuses connections.
      return fetch(stage()!.url + path, { headers }).then((reply) => reply.text(), String);
    }),

  /** Sets keys of argocd-cm. An empty value removes its key. */
  configure: (settings: Record<string, string>) => control('configure', { settings }),

  /** Starts and registers one more cluster, which takes seconds. It gives its address. */
  addCluster: (name: string) => control('cluster', { name }),

  stop: (service: 'api-server' | 'application-controller' | 'appset-controller' | 'repo-server') =>
    control('stop', { name: `kedge-${service}` }),

  /** Starts the services that are stopped. */
  start: () => control('start', {}),
};
