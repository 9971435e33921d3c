import type { RouteObject } from 'react-router';

export const routes: RouteObject[] = [
  // Under /applications, any word could be an Application's name.
  { path: '/new-application', lazy: async () => ({ Component: (await import('./pages')).NewApplicationPage }) },
  {
    path: '/applications/:namespace/:name/edit',
    lazy: async () => ({ Component: (await import('./pages')).EditApplicationPage }),
  },
];
