import type { RouteObject } from 'react-router';
import { ApplicationsPage } from './ApplicationsPage';

// Most visits begin here, so this page alone comes with the shell.
export const routes: RouteObject[] = [{ path: '/applications', Component: ApplicationsPage }];
