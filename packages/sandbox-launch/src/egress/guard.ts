import type { AllowedHost } from './allow-list.ts';

type Resolve = (name: string) => Promise<readonly { readonly address: string }[]>;

/** Azure serves its machines' configuration from an address that looks public. */
const AZURE_ADDRESS = '168.63.129.16';

/**
 * Where a connection to an allowed host may go. Whoever owns a name can point it at this machine or its network, so
 * such an address counts only if it was itself allowed. The caller dials these addresses, never the name again.
 */
export async function permittedAddresses(
  host: string,
  port: number,
  allowed: readonly AllowedHost[],
  resolve: Resolve,
): Promise<string[]> {
  const { default: ipaddr } = await import('ipaddr.js');
  const canonical = (address: string) => ipaddr.process(address).toString();
  // The probe has the same test, and test/addresses.test.ts holds the two together.
  const isPublic = (address: string) => {
    const parsed = ipaddr.process(address);
    const isAssigned = parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3'));
    return parsed.range() === 'unicast' && isAssigned && parsed.toString() !== AZURE_ADDRESS;
  };
  const listed = allowed
    .filter((entry) => entry.isAddress && (entry.port ?? port) === port)
    .map((entry) => canonical(entry.host));
  const found = ipaddr.isValid(host) ? [host] : (await resolve(host)).map(({ address }) => address);
  return found.filter((address) => isPublic(address) || listed.includes(canonical(address)));
}
