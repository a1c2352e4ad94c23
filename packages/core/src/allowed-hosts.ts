import { usage } from './usage.ts';

/**
 * Whether a list of `HOST` and `HOST:PORT` entries names this endpoint. An entry without a port covers every port.
 * An IPv6 address may come with or without its brackets.
 */
export function allowsEndpoint(allowed: readonly string[], host: string, port: number): boolean {
  const bare = host.toLowerCase().replace(/^\[|\]$/g, '');
  const names = bare.includes(':') ? [bare, `[${bare}]`, `[${bare}]:${port}`] : [bare, `${bare}:${port}`];
  return allowed.some((entry) => names.includes(entry.toLowerCase()));
}

const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === 'https:' ? 443 : 80);

export const allowsUrl = (allowed: readonly string[], url: URL): boolean =>
  allowsEndpoint(allowed, url.hostname, portOf(url));

/** `HOST` or `HOST:PORT`, with an IPv6 address in brackets, as a URL and `--allow-host` take it. */
export const spellEndpoint = (host: string, port?: number): string =>
  `${host.includes(':') ? `[${host}]` : host}${port === undefined ? '' : `:${port}`}`;

/** `HOST:PORT`. */
export const endpointOf = (url: URL): string => `${url.hostname}:${portOf(url)}`;

/** Checks one entry of such a list. `label` says where the user wrote it. */
export function parseAllowedHost(entry: string, label: string): string {
  const [, host, port] = /^([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?$/i.exec(entry) ?? [];
  if (host && Number(port ?? 1) >= 1 && Number(port ?? 1) <= 65_535) return entry.toLowerCase();
  throw usage(
    `${label} takes HOST or HOST:PORT, not "${entry}"`,
    URL.canParse(entry) && new URL(entry).host ? `Did you mean ${new URL(entry).host}?` : undefined,
  );
}
