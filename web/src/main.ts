// This runs long before the rest has loaded, so that the server works while the browser does. It must import little.
import { apiUrl } from './api/address';
import { headStart } from './api/headStart';
import { anonymousNamespace, baseUrl } from './api/page';
import type { Schema } from './api/types';
import { applicationAt, watchesOf } from './features/application/watches';

const path = location.pathname.slice(new URL(baseUrl).pathname.replace(/\/$/, '').length);
const application = applicationAt(path);

async function askAhead() {
  void headStart(apiUrl('/api/v1/settings'));
  const reply = await headStart(apiUrl('/api/v1/session/userinfo'));
  const { loggedIn } = (await reply.clone().json()) as Schema<'sessionGetUserInfoResponse'>;
  if (!application || !(loggedIn || anonymousNamespace)) return;
  for (const [route, params] of Object.values(watchesOf(application))) {
    void headStart(apiUrl(route, params), { Accept: 'text/event-stream' });
  }
}

// Whatever fails here fails again for the page that needs it, which shows the error.
if (!path.startsWith('/login')) askAhead().catch(() => {});
void import('./app');
if (application) import('./features/application/ApplicationPage').catch(() => {});
