import type { RouteObject } from 'react-router';

const lazy = async () => ({ Component: (await import('./ApplicationPage')).ApplicationPage });

export const routes: RouteObject[] = [
  { path: 'applications/:name', lazy },
  { path: 'applications/:namespace/:name', lazy },
];
