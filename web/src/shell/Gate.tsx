import { useEffect, useMemo, type ReactNode } from 'react';
import { Navigate } from 'react-router';
import { sessionEvents, useGet } from '@/api';
import { signInPath } from '@/features/sign-in/returnTo';
import { SessionContext } from '@/session';
import { Failure, Loading } from '@/ui';

/** Lets in a user who is signed in, or the anonymous one. Anybody else is sent to sign in. */
export function Gate({ children }: { children: ReactNode }) {
  const settings = useGet('/api/v1/settings');
  // A call in a session's last minutes renews it, which a page that only watches would never make.
  const user = useGet('/api/v1/session/userinfo', undefined, { refetchInterval: 120_000 });
  const session = useMemo(
    () => settings.data && user.data && { settings: settings.data, user: user.data },
    [settings.data, user.data],
  );

  const { refetch } = user;
  useEffect(() => {
    const check = () => void refetch({ cancelRefetch: false });
    sessionEvents.addEventListener('unauthenticated', check);
    return () => sessionEvents.removeEventListener('unauthenticated', check);
  }, [refetch]);

  if (!session) {
    const error = settings.error ?? user.error;
    return error ? <Failure error={error} retry={() => location.reload()} /> : <Loading />;
  }
  if (!session.user.loggedIn) return <Navigate to={signInPath()} replace />;
  return <SessionContext value={session}>{children}</SessionContext>;
}
