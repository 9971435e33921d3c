export interface Manifest {
  apiVersion?: string;
  kind?: string;
  metadata?: {
    name?: string;
    generateName?: string;
    namespace?: string;
    resourceVersion?: string;
    finalizers?: string[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    [field: string]: unknown;
  };
  [field: string]: unknown;
}

/** The API sends objects as JSON in a string, and "null" for none. */
export const parseManifest = (json: string | undefined) => JSON.parse(json || 'null') as Manifest | null;

function without<T extends object>(object: T, ...fields: string[]): T {
  return Object.fromEntries(Object.entries(object).filter(([field]) => !fields.includes(field))) as T;
}

function withoutAnnotation(manifest: Manifest, annotation: string): Manifest {
  if (!manifest.metadata?.annotations) return manifest;
  const annotations = without(manifest.metadata.annotations, annotation);
  const metadata =
    Object.keys(annotations).length > 0
      ? { ...manifest.metadata, annotations }
      : without(manifest.metadata, 'annotations');
  return { ...manifest, metadata };
}

/** Leaves out the two records that repeat the whole object. */
export function readable(manifest: Manifest): Manifest {
  const metadata = without(manifest.metadata ?? {}, 'managedFields');
  return withoutAnnotation({ ...manifest, metadata }, 'kubectl.kubernetes.io/last-applied-configuration');
}

/** Leaves out all that only the cluster writes. */
export function declared(manifest: Manifest): Manifest {
  const metadata = without(manifest.metadata ?? {}, 'resourceVersion', 'uid', 'generation', 'creationTimestamp');
  return readable(without({ ...manifest, metadata }, 'status'));
}

/** A Pod's containers, with the one that kubectl would choose first. */
export function containersOf(pod: Manifest): string[] {
  const spec = (pod.spec ?? {}) as Partial<Record<string, { name: string }[]>>;
  const names = ['containers', 'initContainers', 'ephemeralContainers']
    .flatMap((list) => spec[list] ?? [])
    .map(({ name }) => name);
  const preferred = pod.metadata?.annotations?.['kubectl.kubernetes.io/default-container'];
  return names.sort((a, b) => Number(b === preferred) - Number(a === preferred));
}
