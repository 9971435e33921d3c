import type { RouteObject } from 'react-router';

export const routes: RouteObject[] = [
  { path: '/versions', lazy: async () => ({ Component: (await import('./VersionsPage')).VersionsPage }) },
];
