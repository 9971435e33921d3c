import type { Application, Source } from './types';

export interface Pinned {
  source: Source;
  revision?: string;
}

/** The API spells one source and several in different fields. */
export function pinned(
  of: { source?: Source; sources?: Source[] } | undefined,
  at?: { revision?: string; revisions?: string[] },
): Pinned[] {
  if (of?.sources?.length) return of.sources.map((source, i) => ({ source, revision: at?.revisions?.[i] }));
  return of?.source ? [{ source: of.source, revision: at?.revision }] : [];
}

export const sourceName = ({ name, chart, ref, path, repoURL = '' }: Source) =>
  name || chart || (path !== '.' && path) || (ref && `$${ref}`) || repoURL.replace(/\.git$/, '').replace(/.*[/:]/, '');

/** Who started an operation. */
export const initiator = (by?: { automated?: boolean; username?: string }) =>
  by?.automated ? 'automatic sync' : by?.username || 'kubectl';

export function automation(app: Application) {
  const automated = app.spec?.syncPolicy?.automated;
  return automated?.enabled === false ? undefined : automated;
}

/** Why no sync or rollback can start now, or false. */
export function busy(app: Application): string | false {
  if (app.metadata?.deletionTimestamp) return 'The Application is being deleted';
  return app.operation ? 'An operation is under way' : false;
}

/** Sets or removes one `Name=value` of a list of sync options. */
export function withOption(options: string[], name: string, value: string | undefined): string[] {
  return [...options.filter((option) => !option.startsWith(`${name}=`)), ...(value ? [`${name}=${value}`] : [])];
}
