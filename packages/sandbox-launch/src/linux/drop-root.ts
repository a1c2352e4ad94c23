import { SANDBOX_ID } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { type Bind, isReachable } from '../machine/binds.ts';
import { statOf } from '../machine/paths.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { fstabLine } from './fstab.ts';
import type { UserIdentity } from './identity.ts';

const STAGE = `mount -n -a -T "$0" && exec setpriv --reuid ${SANDBOX_ID} --regid ${SANDBOX_ID} --clear-groups "$@"`;

export interface StagedBinds {
  readonly binds: readonly Bind[];
  /** Goes before the command, and makes it run as the sandbox's user. Empty when `spawn` can do that alone. */
  readonly prefix: readonly string[];
}

/**
 * The sandbox's user cannot bind what lies below a folder that is closed to it, such as root's home. Root first binds
 * those sources somewhere open, in a mount namespace of its own, so that the machine's mounts do not change.
 */
export function stageForSandboxUser(binds: readonly Bind[], temp: TempFolder, identity: UserIdentity): StagedBinds {
  const closed = identity.drops
    ? binds.filter(({ source }) => !source.startsWith(temp.path) && !isReachable(source))
    : [];
  if (!closed[0]) return { binds, prefix: [] };
  if (!identity.privileged) {
    throw new SandboxError('unavailable', `${closed[0].source} is below a folder that only root can enter`, {
      remedy: 'Run as an ordinary user, or move it to a folder that others can enter.',
    });
  }
  let fstab = '';
  const staged = binds.map((bind, index) => {
    if (!closed.includes(bind)) return bind;
    const source = statOf(bind.source)?.isDirectory() ? temp.folder(`stage/${index}`) : temp.file(`stage/${index}`);
    fstab += fstabLine(bind.source, source, 'none', 'rbind');
    return { ...bind, source, stagedFrom: bind.source };
  });
  const unshare = ['unshare', '--mount', '--propagation', 'private'];
  return { binds: staged, prefix: [...unshare, '/bin/sh', '-c', STAGE, temp.file('stage.fstab', fstab)] };
}
