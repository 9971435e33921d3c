import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { Navigate } from 'react-router';
import { anonymousNamespace, sessionEvents, useGet } from '@/api';
import { signInPath } from '@/features/sign-in/returnTo';
import { SessionContext } from '@/session';
import { Failure, Loading } from '@/ui';

/** Lets in a user who is signed in, or the anonymous one. Anybody else is sent to sign in. */
export function Gate({ children }: { children: ReactNode }) {
  const settings = useGet('/api/v1/settings');
  // A call in a session's last minutes renews it, which a page that only watches would never make.
  const user = useGet('/api/v1/session/userinfo', undefined, { refetchInterval: 120_000 });
  const session = useMemo(
    () =>
      settings.data &&
      user.data && { settings: { controllerNamespace: anonymousNamespace, ...settings.data }, user: user.data },
    [settings.data, user.data],
  );
  const [wasSignedIn, setWasSignedIn] = useState(false);
  if (user.data?.loggedIn && !wasSignedIn) setWasSignedIn(true);

  const [refused, setRefused] = useState(false);
  const { refetch } = user;
  useEffect(() => {
    // One refusal does not prove that the session is over: a stream ends with the token that opened it.
    const check = () => void refetch({ cancelRefetch: false }).then(({ data }) => setRefused(!data?.loggedIn));
    sessionEvents.addEventListener('unauthenticated', check);
    return () => sessionEvents.removeEventListener('unauthenticated', check);
  }, [refetch]);

  if (!session) {
    const error = settings.error ?? user.error;
    return error ? <Failure error={error} retry={() => location.reload()} /> : <Loading />;
  }
  if (!session.user.loggedIn && (wasSignedIn || refused || !anonymousNamespace))
    return <ToSignIn expired={wasSignedIn} />;
  return <SessionContext value={session}>{children}</SessionContext>;
}

function ToSignIn({ expired }: { expired: boolean }) {
  // The address changes while this is still on the page.
  const [path] = useState(signInPath);
  return <Navigate to={expired ? `${path}&expired` : path} replace />;
}
