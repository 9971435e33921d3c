export const configMap = (name: string, value = '1') =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } });

/** A Deployment of one Pod. With `pending`, no node takes it. */
export const deployment = (name: string, { image = 'registry.example.test/web:1.0.0', pending = false } = {}) =>
  JSON.stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          containers: [{ name: 'main', image }],
          nodeSelector: pending ? { 'example.test/absent': 'true' } : undefined,
        },
      },
    },
  });

export const automated = { syncPolicy: { automated: { prune: true } } };
