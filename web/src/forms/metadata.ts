import { isEmpty } from './cursor';

interface Metadata {
  name?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
}

// The first repeats the whole object, and the others are a controller's notes to itself.
const machineAnnotations = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'argocd.argoproj.io/refresh',
  'notified.notifications.argoproj.io',
];

function annotationsOf(metadata: Metadata | undefined, machine: boolean) {
  return Object.fromEntries(
    Object.entries(metadata?.annotations ?? {}).filter(([key]) => machineAnnotations.includes(key) === machine),
  );
}

/** The metadata that people write. */
export function editableMetadata(metadata: Metadata | undefined): Metadata {
  const { name, namespace, labels, finalizers } = metadata ?? {};
  const fields = { name, namespace, labels, annotations: annotationsOf(metadata, false), finalizers };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}

/** Puts edited metadata in the place of that part of the stored. */
export function withMetadata<M extends Metadata>(stored: M | undefined, edited: Metadata | undefined) {
  if (edited?.name !== stored?.name || (edited?.namespace ?? stored?.namespace) !== stored?.namespace) {
    throw new Error('An edit cannot change the name or the namespace.');
  }
  const annotations = { ...annotationsOf(stored, true), ...edited?.annotations };
  return { ...stored, labels: edited?.labels, annotations, finalizers: edited?.finalizers };
}

/** For a new object, whose YAML may be a copy of another's. With that one's owner, the owner would delete it. */
export function newMetadata(metadata: Metadata | undefined): Metadata {
  const annotations = { ...metadata?.annotations };
  delete annotations['argocd.argoproj.io/tracking-id'];
  return editableMetadata({ ...metadata, annotations });
}
