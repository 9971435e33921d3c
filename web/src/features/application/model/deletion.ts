import { parseManifest } from './manifest';
import { isApplication, keyOf, type Ref } from './resources';
import type { ResourceDiff } from './types';

export interface Fate extends Ref {
  key: string;
  stays: boolean;
  note: string;
}

/** An object's own option beats the Application's. */
export function optionOf(name: string, shared: string[], annotations: Record<string, string> = {}): string | undefined {
  const options = [...(annotations['argocd.argoproj.io/sync-options'] ?? '').split(','), ...shared].map((option) =>
    option.trim(),
  );
  return options.find((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** What goes with an object. An Application's finalizers may not be known. */
export function takesAlong(ref: Ref, finalizers?: string[]): string {
  if (isApplication(ref)) {
    if (!finalizers) return 'with its resources, if it has the finalizer';
    return finalizers.some((name) => name.startsWith('resources-finalizer.argocd.argoproj.io'))
      ? 'with all its resources'
      : 'its resources stay';
  }
  if (ref.kind === 'ApplicationSet') return 'with its Applications';
  if (ref.kind === 'CustomResourceDefinition') return 'with every object of its kind';
  return ref.kind === 'Namespace' ? 'with everything in it' : '';
}

/** What a cascading deletion of an Application does to each of its objects that the cluster has. */
export function fates(diffs: ResourceDiff[], syncOptions: string[]): Fate[] {
  return diffs.flatMap((diff) => {
    const metadata = parseManifest(diff.liveState)?.metadata;
    if (!metadata) return [];
    const { group, kind, namespace, name } = diff;
    const fate = (stays: boolean, note = '') => [{ group, kind, namespace, name, key: keyOf(diff), stays, note }];
    const option = optionOf('Delete', syncOptions, metadata.annotations);
    if (kind === 'CustomResourceDefinition') return fate(true, 'a CRD is never deleted');
    if (option === 'false') return fate(true, 'Delete=false');
    if (metadata.annotations?.['helm.sh/resource-policy'] === 'keep')
      return fate(true, 'helm.sh/resource-policy: keep');
    if (option === 'confirm') return fate(false, 'once you approve');
    return fate(false, takesAlong(diff, metadata.finalizers ?? []));
  });
}
