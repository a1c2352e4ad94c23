import { reasonOf, systemCode } from '@plugproof/core';
import { hostOf, isLoopback } from './addresses.ts';

const NETWORK_REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was closed',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the name could not be looked up',
  ENETUNREACH: 'the network is unreachable',
  EPROTO: 'the TLS handshake failed; does it speak plain HTTP?',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the TLS handshake failed; does it speak plain HTTP?',
};

const UNKNOWN_AUTHORITY = /SELF_SIGNED|^UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/;

/** Why a connection failed, in plain words and with what may help. */
export function whyUnreachable(url: URL, cause: unknown): string {
  const code = systemCode(cause) ?? '';
  if (UNKNOWN_AUTHORITY.test(code))
    return 'its certificate is from an unknown authority; to trust a private one, name its file in NODE_EXTRA_CA_CERTS';
  return `${NETWORK_REASONS[code] ?? reasonOf(cause)}${proxyHint(url)}`;
}

/**
 * What to add to the error when a URL cannot be reached and the user's other programs go through a proxy. We use none,
 * since a proxy looks names up by itself, and the guard could not then vouch for the address.
 */
export function proxyHint(url: URL): string {
  const names = [`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy'].flatMap((name) => [name.toUpperCase(), name]);
  const name = names.find((each) => process.env[each]);
  return name && !isLoopback(hostOf(url)) ? `; ${name} is set, but plugproof connects directly and uses no proxy` : '';
}
