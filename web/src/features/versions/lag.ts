/** Splits "v1.27.3-alpine@sha256:…" into its numbers and what follows them. A commit's hash, or "latest", has no order. */
function parse(version: string) {
  const [, numbers, suffix = ''] = /^v?(\d+(?:\.\d+)+|\d{1,6})(?:-([^+@]*))?(?:[+@].*)?$/.exec(version) ?? [];
  if (!numbers) return undefined;
  const prerelease = /^(alpha|beta|rc|pre|dev|snapshot)/i.test(suffix);
  // "alpine" is another line of an image, and no earlier release of it.
  return {
    numbers: numbers.split('.').map(Number),
    line: prerelease ? '' : suffix.replace(/[\d.]+/g, ''),
    prerelease,
    suffix,
  };
}

/** Whether `version` is certainly older than `other`. "1.27" is not older than "1.27.3", which it may well be. */
export function isOlder(version: string, other: string): boolean {
  const [a, b] = [parse(version), parse(other)];
  if (!a || !b || a.line !== b.line) return false;
  const differing = a.numbers.findIndex((number, i) => i < b.numbers.length && number !== b.numbers[i]);
  if (differing >= 0) return a.numbers[differing]! < b.numbers[differing]!;
  if (a.numbers.length !== b.numbers.length) return false;
  if (a.prerelease !== b.prerelease) return a.prerelease;
  return a.suffix.localeCompare(b.suffix, 'en', { numeric: true }) < 0;
}

/** Gives, for each of a component's versions that lags, the newest that it is behind. */
export function lagOf(versions: string[]): Map<string, string> {
  const distinct = [...new Set(versions)];
  const newest = distinct.reduce<string[]>(
    (tips, version) =>
      tips.some((tip) => isOlder(version, tip)) ? tips : [...tips.filter((tip) => !isOlder(tip, version)), version],
    [],
  );
  return new Map(
    distinct.flatMap((version) => {
      const ahead = newest.find((tip) => isOlder(version, tip));
      return ahead ? [[version, ahead] as const] : [];
    }),
  );
}
