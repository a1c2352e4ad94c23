import type { Format } from '@plugproof/manifest-schema';
import { lockedAs } from '@plugproof/policy/internal';
import type { UnlockedEntry } from '@plugproof/rules/internal';
import type { Context } from '../context.ts';
import { realPath } from '../paths.ts';
import { approveCommand } from './approve-command.ts';
import { type Entry, lockOf } from './entry.ts';
import type { RequiredLock } from './locks.ts';
import { findSubversion } from './subversion.ts';

/** These describe a package's own code, or plugproof's own runs. No host starts a server from them. */
const NOT_FOR_HOSTS: readonly Format[] = ['npm', 'python', 'oci', 'server-json', 'command', 'remote'];

export const isHostEntry = ({ server }: Entry): boolean => !NOT_FOR_HOSTS.includes(server.format);

/** Why an entry is not served from the lock, if it is not. */
export function whyUnlocked(entry: Entry, required: RequiredLock, context: Context): UnlockedEntry | undefined {
  const { server, served } = entry;
  const { name, at, disabled, declared, format } = server;
  const about = (cause: UnlockedEntry['cause'], place = at): UnlockedEntry => ({
    server: name,
    at: place,
    disabled,
    lock: required.file,
    approve: approveCommand(entry, required),
    cause,
  });
  if (!served) return about({ code: 'not-served', ofPlugin: format !== 'client-config' });

  const argument = (text: string | undefined) =>
    declared.args.findLast(({ value }) => value === text || value === `--lock=${text}`)?.at;
  const path = lockOf(entry, context);
  if (path === undefined) return about({ code: 'unknown-lock', named: served.lock }, argument(served.lock));
  if (realPath(path) !== required.path) return about({ code: 'other-lock', named: path }, argument(served.lock));
  if (!lockedAs(required.lock, served.name)) {
    const names = Object.keys(required.lock.servers);
    return about({ code: 'no-such-name', name: served.name, names }, argument(served.name));
  }
  const subversion = findSubversion(entry, context);
  return subversion && about({ code: 'subverted', key: subversion.key, effect: subversion.effect }, subversion.at);
}
