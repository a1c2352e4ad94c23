import { posix } from 'node:path';
import { type Behaviour, globMatcher, PLACEHOLDER_HOST } from '@plugproof/core';
import { hasArgumentMarker } from '@plugproof/core/internal';
import type { Permissions } from '../facts.ts';

export const isSshKey = (path: string): boolean => /^~\/\.ssh\/(?!known_hosts|config$|.*\.pub$)/.test(path);

export const endpointOf = ({ host, port }: Behaviour['network'][number]): string => (port ? `${host}:${port}` : host);

/** With the name and the IPv6 address under which clouds offer the same service. */
export const isLinkLocal = ({ host }: Behaviour['network'][number]): boolean =>
  /^(?:169\.254\.\d+\.\d+|fe[89ab][\da-f]:.*|fd00:ec2::254|metadata\.google\.internal\.?)$/i.test(host);

export const permitsHost = ({ hosts = [] }: Permissions, { host, port }: Behaviour['network'][number]): boolean =>
  // plugproof itself put that name in an argument or a variable.
  host === PLACEHOLDER_HOST ||
  (/^[^.]+$/.test(host) && hasArgumentMarker(host)) ||
  hosts.some((entry) => {
    const [, name = entry, only] = /^(.*):(\d+)$/.exec(entry.toLowerCase()) ?? [];
    const pattern = name.toLowerCase();
    const named = pattern === host || (pattern.startsWith('*.') && host.endsWith(pattern.slice(1)));
    // A look-up that no connection followed has no port.
    return named && (only === undefined || port === undefined || Number(only) === port);
  });

/** Making the folders above a permitted path is part of writing it. */
export function pathPermit(globs: readonly string[] = []): (path: string) => boolean {
  const matches = globMatcher(globs);
  return (path) => matches(path) || globs.some((glob) => glob.startsWith(`${path}/`));
}

/** A program that was looked for on PATH and not found has only a name. */
export const permitsProgram = ({ programs = [] }: Permissions, program: string): boolean =>
  programs.some((entry) => [program, posix.basename(program)].includes(entry) || posix.basename(entry) === program);

/** Each distinct subject once, with the first phase in which it was seen. */
export function firstOfEach<T extends { readonly phase: string }>(
  items: readonly T[],
  subject: (item: T) => string,
): { subject: string; phase: string }[] {
  const seen = new Map<string, string>();
  for (const item of items) if (!seen.has(subject(item))) seen.set(subject(item), item.phase);
  return [...seen].map(([name, phase]) => ({ subject: name, phase }));
}

export const listOf = (names: readonly string[], most = 4): string =>
  names.length > most ? `${names.slice(0, most).join(', ')} and ${names.length - most} more` : names.join(', ');
