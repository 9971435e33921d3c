import { createContext, use } from 'react';
import type { Schema } from '@/api';

export interface Session {
  settings: Schema<'clusterSettings'>;
  user: Schema<'sessionGetUserInfoResponse'>;
}

export const SessionContext = createContext<Session>({ settings: {}, user: {} });

export const useSettings = () => use(SessionContext).settings;

/** `loggedIn` is unset for the anonymous user. */
export const useUser = () => use(SessionContext).user;
