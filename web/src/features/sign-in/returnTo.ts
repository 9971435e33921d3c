/** The sign-in page, which then leads back to this one. The parameter is Argo CD's. */
export const signInPath = () => `/login?return_url=${encodeURIComponent(location.href)}`;

/** Where to go after signing in: the page that was asked for, if it is one of the dashboard's. */
export function returnTo(asked: string | null, base: string): string {
  const home = `${base}/applications`;
  if (!asked || !URL.canParse(asked, home)) return home;
  const { href } = new URL(asked, home);
  return href.startsWith(`${base}/`) && !/^\/(login|auth|api)\b/.test(href.slice(base.length)) ? href : home;
}
