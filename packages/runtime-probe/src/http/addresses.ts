import ipaddr from 'ipaddr.js';

/** A URL's host without the brackets of an IPv6 address or a final dot. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$|\.$/g, '');

export const portOf = (url: URL): number => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

export const isAddress = (host: string): boolean => ipaddr.isValid(host);

/** Azure serves its machines' configuration from an address that looks public. */
const AZURE_ADDRESS = '168.63.129.16';

/** False for loopback, private, link-local, reserved and unassigned addresses. The launcher's relay refuses the same. */
export function isPublic(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  const isAssigned = parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3'));
  return parsed.range() === 'unicast' && isAssigned && parsed.toString() !== AZURE_ADDRESS;
}

export const isLoopback = (host: string): boolean =>
  /(?:^|\.)localhost$/.test(host) || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
