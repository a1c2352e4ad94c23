import { storeFolder } from '@plugproof/artifact/internal';
import { PlugproofError } from '@plugproof/core';
import type { SharedPath } from '@plugproof/policy';
import { SandboxError } from '@plugproof/sandbox-launch';
import { checkMount } from '@plugproof/sandbox-launch/internal';
import type { Context } from '../context.ts';
import { isWithin, stateFolder } from '../paths.ts';

/** Refuses a `--mount` that cannot work, before anything is installed. */
export function checkSharedPaths(sharedPaths: readonly SharedPath[], context: Context): void {
  for (const { path, writable } of sharedPaths) {
    const guarded = { 'store of packages': storeFolder(context), 'record of approvals': stateFolder(context) };
    for (const [what, folder] of writable ? Object.entries(guarded) : []) {
      if (!folder || !(isWithin(path, folder) || isWithin(folder, path))) continue;
      const hint = 'Name only the file or folder that is needed.';
      throw new PlugproofError('usage', `--mount: writing to ${path} could change plugproof's ${what}`, { hint });
    }
    try {
      checkMount(path, writable, context.env);
    } catch (cause) {
      if (!(cause instanceof SandboxError)) throw cause;
      throw new PlugproofError('usage', `--mount: ${cause.message}`, { cause, hint: cause.remedy });
    }
  }
}
