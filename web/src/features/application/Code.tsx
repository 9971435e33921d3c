import { lazy, Suspense, type ComponentProps } from 'react';
import { Loading } from '@/ui';

const Manifests = lazy(() => import('./editors').then((module) => ({ default: module.ManifestView })));
const Differences = lazy(() => import('./editors').then((module) => ({ default: module.ManifestDiff })));

/** These two load the editor when they are first shown, so that the tree does not wait for it. */
export const ManifestView = (props: ComponentProps<typeof Manifests>) => (
  <Suspense fallback={<Loading />}>
    <Manifests {...props} />
  </Suspense>
);

export const ManifestDiff = (props: ComponentProps<typeof Differences>) => (
  <Suspense fallback={<Loading />}>
    <Differences {...props} />
  </Suspense>
);
