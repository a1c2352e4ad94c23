import type { Staged } from '@plugproof/artifact';
import { handOver } from '@plugproof/sandbox-launch/internal';
import type { Installed } from './installer.ts';

const handedOver = new WeakMap<Staged, Promise<void>>();

/** The mounts that we made ourselves, made ready to be written to. A user's own folder is never among them. */
export async function writableFolders({ own = [] }: Installed): Promise<string[]> {
  for (const part of own) {
    // Only once: after that a process may have changed the tree, or be changing it.
    if (!handedOver.has(part)) handedOver.set(part, prepare(part));
    await handedOver.get(part);
  }
  return own.flatMap(({ mounts }) => mounts);
}

async function prepare(part: Staged): Promise<void> {
  // The digest is of the code as it was installed, and keeps its first value.
  await part.digest();
  for (const mount of part.mounts) handOver(mount);
}
