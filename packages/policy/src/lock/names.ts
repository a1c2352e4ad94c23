import type { LockedCode } from '@plugproof/core/internal';
import type { Lock, LockedServer } from './types.ts';
import { spellLocked } from './words.ts';

/** A name such as `constructor` must not find what every object has. */
export const lockedAs = ({ servers }: Lock, name: string): LockedServer | undefined =>
  Object.hasOwn(servers, name) ? servers[name] : undefined;

/** The names by which `policy.deny` may know a locked server: its release, and its package, image or host. */
export function lockedNames({ release, code, command, remote }: LockedServer): string[] {
  const url = remote && spellLocked(remote.url);
  const host = url && URL.canParse(url) ? new URL(url).hostname : undefined;
  return [...new Set([release.name, code?.name, command?.bin, host])].filter((name) => name !== undefined);
}

/** Each package's name and version, by its place in the install. */
export const lockedReleases = (code: LockedCode | undefined): Map<string, { name: string; version: string }> =>
  new Map(
    Object.entries(code?.packages ?? {}).map(([place, { name, version }]) => [
      place,
      { name: String(name ?? place.split('node_modules/').at(-1)), version: String(version ?? '') },
    ]),
  );
