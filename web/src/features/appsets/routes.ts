import type { RouteObject } from 'react-router';

export const routes: RouteObject[] = [
  { path: '/applicationsets', lazy: async () => ({ Component: (await import('./SetsPage')).SetsPage }) },
  {
    path: '/applicationsets/:namespace?/:name',
    lazy: async () => ({ Component: (await import('./SetPage')).SetPage }),
  },
  {
    path: '/applicationsets/:namespace/:name/edit',
    lazy: async () => ({ Component: (await import('./editPages')).EditSetPage }),
  },
  { path: '/new-applicationset', lazy: async () => ({ Component: (await import('./editPages')).NewSetPage }) },
];
