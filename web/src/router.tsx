import { createBrowserRouter, Navigate } from 'react-router';
import { routes as appEditor } from './features/app-editor/routes';
import { routes as application } from './features/application/routes';
import { routes as applications } from './features/applications/routes';
import { routes as appsets } from './features/appsets/routes';
import { routes as map } from './features/map/routes';
import { routes as settings } from './features/settings/routes';
import { routes as versions } from './features/versions/routes';
import { Crash, NotFound } from './shell/faults';
import { Gate } from './shell/Gate';
import { Shell } from './shell/Shell';
import { Loading } from './ui';

const pages = [
  { index: true, element: <Navigate to="/applications" replace /> },
  ...applications,
  ...application,
  ...appEditor,
  ...map,
  ...appsets,
  ...versions,
  ...settings,
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [
    {
      path: '/login',
      lazy: async () => ({ Component: (await import('./features/sign-in/SignInPage')).SignInPage }),
      ErrorBoundary: Crash,
      HydrateFallback: Loading,
    },
    {
      element: (
        <Gate>
          <Shell />
        </Gate>
      ),
      ErrorBoundary: Crash,
      children: [{ ErrorBoundary: Crash, HydrateFallback: Loading, children: pages }],
    },
  ],
  { basename: new URL(document.baseURI).pathname.replace(/(.)\/$/, '$1') },
);
