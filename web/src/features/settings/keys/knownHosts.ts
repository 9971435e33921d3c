export interface HostKey {
  host: string;
  type: string;
  key: string;
}

/** Reads lines of known_hosts, as ssh-keyscan prints them. It throws an Error that names a line it cannot take. */
export function parseKnownHosts(text: string): HostKey[] {
  const keys = text.split('\n').flatMap((raw, i) => {
    // This also removes a byte-order mark and a carriage return.
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];
    if (line.startsWith('@'))
      throw new Error(`Line ${i + 1} has a marker, which can only be added in argocd-ssh-known-hosts-cm.`);
    const [hosts = '', type = '', key = ''] = line.split(/\s+/);
    if (!/^(ssh|ecdsa|sk)-/.test(type) || key === '') throw new Error(`Line ${i + 1} is not “HOST TYPE KEY”.`);
    return hosts.split(',').map((host) => ({ host, type, key }));
  });
  if (keys.length === 0) throw new Error('There is no host key here.');
  return keys;
}

/** A pattern that matches this entry alone. The server takes brackets literally. */
export function exactHostPattern(host: string): string {
  return host.replace(/[*?\\]/g, '\\$&');
}
