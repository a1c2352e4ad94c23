import { isSecretName } from '@plugproof/core';
import type { Headers } from '../wire/transport.ts';

/** What a request holds that no message may repeat, though a server may well quote it in an error. */
export function secretsOf(url: URL, headers: Headers = {}): string[] {
  const { unescape: decode } = process.getBuiltinModule('node:querystring');
  // Hiding the `1` of `?v=1` would garble every number.
  const values = [...Object.entries(headers), ...url.searchParams].flatMap(([name, value = '']) =>
    value.length > 5 || isSecretName(name) ? [value] : [],
  );
  const login = url.username || url.password ? [decode(`${url.username}:${url.password}`), decode(url.password)] : [];
  return [...values, url.search, ...login].filter((secret) => secret !== '');
}
