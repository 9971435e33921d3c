const units = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

export function ago(time: Date, now: number): string {
  const seconds = (time.getTime() - now) / 1000;
  const unit = units.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : 'just now';
}

/** Shortens a commit's hash or a digest, and leaves a tag or a version whole. */
export const shortRevision = (revision: string) => revision.replace(/^(sha256:)?([0-9a-f]{7})[0-9a-f]{33,57}$/, '$1$2');

/** "1 Application", "2,000 Applications". */
export const plural = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** The address if it is a web address, with no credentials. A link to anything else could run script. */
export function webAddress(href: string | undefined): string | undefined {
  if (!href || !URL.canParse(href)) return undefined;
  const url = new URL(href);
  url.username = url.password = '';
  return ['http:', 'https:'].includes(url.protocol) ? url.href : undefined;
}

/** The API's "it waits for…" as a line of its own. Other text may begin with a name, and is left as it is. */
export const sentence = (message: string) =>
  message.replace(/^(it|its|the|a)\b(?= )/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
