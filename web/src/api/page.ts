/** What the server wrote into the page. Unit tests have no page. */
const page = typeof document === 'undefined' ? undefined : document;

/** The address that the dashboard and the API are under, with no last slash. */
export const baseUrl = (page?.baseURI ?? 'http://localhost/').replace(/\/$/, '');

/** A <style> that a library adds must carry this. */
export const cspNonce = page?.querySelector<HTMLMetaElement>('meta[name=csp-nonce]')?.nonce ?? '';

/** The control namespace if there is anonymous access, and otherwise empty. */
export const anonymousNamespace = page?.querySelector<HTMLMetaElement>('meta[name=anonymous-namespace]')?.content ?? '';
