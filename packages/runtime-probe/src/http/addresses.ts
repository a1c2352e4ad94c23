import ipaddr from 'ipaddr.js';

/** A URL's host without the brackets of an IPv6 address or a final dot. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$|\.$/g, '');

export const portOf = (url: URL): number => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

export const isAddress = (host: string): boolean => ipaddr.isValid(host);

/** Anything but plain unicast: loopback, private, link-local, reserved, and IPv4 wrapped in IPv6. */
export function isPublic(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3')));
}

export const isLoopback = (host: string): boolean =>
  /(?:^|\.)localhost$/.test(host) || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');

/** Whether a list of `HOST` and `HOST:PORT` names this host and port. */
export function isListed(allowed: readonly string[], host: string, port: number): boolean {
  const names = host.includes(':') ? [host, `[${host}]`, `[${host}]:${port}`] : [host, `${host}:${port}`];
  return allowed.some((entry) => names.includes(entry.toLowerCase()));
}
