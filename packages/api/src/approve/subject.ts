// What is to be approved comes from the command line, a host's entry, a registry entry, or the lock.
import { PlugproofError } from '@plugproof/core';
import { shellWord, usage } from '@plugproof/core/internal';
import { type Context, isWithin, type LockPlace, ServerState, secretsIn } from '@plugproof/engine/internal';
import { valuesInHosts } from '@plugproof/metadata-sync/internal';
import { entryDigest, type Lock, type LockedServer, lockedAs, summaryOf } from '@plugproof/policy/internal';
import { variablesInHeaders } from '../settings/headers.ts';
import { parseMounts } from '../settings/mounts.ts';
import { findInstalled, type InstalledServer } from './installed.ts';
import { asTarget, typedBefore, withMore } from './typed.ts';
import type { ApproveOptions, ServerToApprove } from './types.ts';

export interface Subject {
  readonly server: ServerToApprove;
  /** The variables that this user has named, now or in what they accepted. No text of a file can add to them. */
  readonly secrets: readonly string[];
  /** The values of secrets that only a host's file has. */
  readonly values: Readonly<Record<string, string>>;
  /** The host's entry that it takes the place of. */
  readonly installed?: InstalledServer;
  /** The entry that it was named by. */
  readonly again?: LockedServer;
}

/** `listed` is a registry entry's server, to which the options are added. */
export async function subjectOf(
  options: ApproveOptions,
  listed: ServerToApprove | undefined,
  lock: Lock,
  place: LockPlace,
  context: Context,
): Promise<Subject> {
  const { target = '', clients } = options;
  const secrets = secretsNamedBy(options);
  const extended = (base: ServerToApprove) => asTarget(withMore(base, options, context.cwd));
  if (listed) return { server: extended(listed), secrets, values: {} };
  if (options.installed !== undefined) {
    const installed = await findInstalled(options.installed, clients, context);
    const { values } = installed;
    requireMounts(installed, options, context);
    // Two hosts may each have a server of one name, with other arguments and keys.
    const isTaken = lockedAs(lock, installed.typed.name ?? '') !== undefined;
    const typed = { ...installed.typed, ...(isTaken && { name: `${installed.typed.name}-${installed.host}` }) };
    return { server: extended(typed), secrets: [...secrets, ...secretsNamedBy(typed)], values, installed };
  }
  const again = lockedAs(lock, target);
  if (!again) return { server: extended({ target: options.target, command: options.command }), secrets, values: {} };
  if (!isAccepted(target, again, place, context)) {
    throw new PlugproofError(
      'refused',
      `${place.file} has ${target} as ${summaryOf(again)}, which you have not accepted`,
      {
        hint: `Accept that with --accept, or type the target and each grant: plugproof approve TARGET --name ${target}`,
      },
    );
  }
  const unset = again.secrets.filter((name) => !context.env[name]);
  const values =
    unset.length > 0 ? await valuesInHosts({ name: target, lock: place.path, secrets: unset }, context) : {};
  return {
    server: extended(typedBefore(target, again, place)),
    secrets: [...secrets, ...again.secrets],
    values,
    again,
  };
}

/** The entry that is replaced works, and would stop working without its files. */
function requireMounts({ name, mounts }: InstalledServer, options: ApproveOptions, { cwd }: Context): void {
  const given = parseMounts(options.mounts ?? [], cwd);
  const missing = mounts.filter((mount) => !given.some(({ path }) => isWithin(path, mount.replace(/:rw$/, ''))));
  if (missing.length > 0)
    throw usage(
      `the entry of ${name} names files that it would not see`,
      `To show them, add ${missing.map((mount) => `--mount ${shellWord(mount)}`).join(' ')}`,
    );
}

const secretsNamedBy = ({ target, command, args, serverEnv = [], headers = [] }: ServerToApprove): string[] => [
  ...secretsIn([target, command, args, serverEnv]),
  ...serverEnv.filter((each) => !each.includes('=')),
  ...variablesInHeaders(headers),
];

export const isAccepted = (name: string, server: LockedServer, place: LockPlace, context: Context): boolean =>
  new ServerState(place, name, context).accepted() === entryDigest(place.entry(name, server));
