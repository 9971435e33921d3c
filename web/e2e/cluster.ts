import { expect, kedge } from './harness';

/** Waits on a field of an object, which is "" if there is no such object. */
export const awaited = (namespace: string, object: string, path: string) =>
  expect.poll(() =>
    kedge.kubectl('get', object, `--namespace=${namespace}`, '--ignore-not-found', `--output=jsonpath={${path}}`),
  );

/** Syncs as kubectl would, and waits for the entry in the history. */
export async function sync(app: string, id: number) {
  await patch(`application/${app}`, { operation: { sync: { prune: true } } });
  await awaited('argocd', `application/${app}`, '.status.history[*].id').toContain(String(id));
}

/** What Kubernetes has at a JSON path of an object. */
export async function stored(object: string, path: string): Promise<unknown> {
  return (JSON.parse(await kedge.kubectl('get', object, `--output=jsonpath-as-json={${path}}`)) as unknown[])[0];
}

export const patch = (object: string, change: object) =>
  kedge.kubectl('patch', object, '--type=merge', `--patch=${JSON.stringify(change)}`);

export async function ownCluster() {
  const read = (path: string) => kedge.kubectl('config', 'view', '--raw', '--flatten', `--output=jsonpath={${path}}`);
  return {
    server: await read('.clusters[0].cluster.server'),
    authority: atob(await read('.clusters[0].cluster.certificate-authority-data')),
    token: (await kedge.kubectl('create', 'token', 'default')).trim(),
  };
}
