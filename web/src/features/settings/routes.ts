import type { ComponentType } from 'react';
import { replace, type RouteObject } from 'react-router';

const page = <Name extends string>(
  path: string,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
): RouteObject => ({
  path,
  lazy: async () => ({ Component: (await load())[name] }),
});

// The paths are Argo CD's, so that bookmarks keep working.
export const routes: RouteObject[] = [
  { path: '/settings', loader: () => replace('/settings/projects'), element: null },
  page('/settings/projects', () => import('./projects/ProjectsPage'), 'ProjectsPage'),
  page('/settings/new-project', () => import('./projects/editPages'), 'NewProjectPage'),
  page('/settings/projects/:name', () => import('./projects/ProjectPage'), 'ProjectPage'),
  page('/settings/projects/:name/edit', () => import('./projects/editPages'), 'EditProjectPage'),
  page('/settings/repos', () => import('./repositories/RepositoriesPage'), 'RepositoriesPage'),
  page('/settings/clusters/:server?', () => import('./clusters/ClustersPage'), 'ClustersPage'),
  page('/settings/certs', () => import('./keys/CertificatesPage'), 'CertificatesPage'),
  page('/settings/gpgkeys', () => import('./keys/GpgKeysPage'), 'GpgKeysPage'),
  page('/settings/accounts', () => import('./accounts/AccountsPage'), 'AccountsPage'),
  page('/settings/accounts/:name', () => import('./accounts/AccountsPage'), 'AccountPage'),
  page('/user-info', () => import('./accounts/UserPage'), 'UserPage'),
];
