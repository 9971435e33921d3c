export interface Named {
  name: string;
  appNamespace?: string;
}

/** The two streams of an Application's page. */
export const watchesOf = ({ name, appNamespace }: Named) =>
  ({
    app: ['/api/v1/stream/applications', { query: { name, appNamespace } }],
    tree: [
      '/api/v1/stream/applications/{applicationName}/resource-tree',
      { path: { applicationName: name }, query: { appNamespace } },
    ],
  }) as const;

/** The Application whose page a path is, for use before the router has loaded. A name needs no escapes. */
export function applicationAt(path: string): Named | undefined {
  const [, appNamespace, name] = /^\/applications(?:\/([\w.-]+))?\/([\w.-]+)\/?$/.exec(path) ?? [];
  return name ? { name, appNamespace } : undefined;
}
