import { existsSync } from 'node:fs';
import type { Staged } from '@plugproof/artifact';
import { KeptInstalls, type StagedImage } from '@plugproof/artifact/internal';
import { digestOf } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { LockedServer } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import type { Placed } from '../install/local-paths.ts';

/** What the store notes of a locked server's install, so that it can be started with no ecosystem's code. */
export interface Kept extends Pick<Staged, 'root' | 'mounts'> {
  readonly program: Word;
  /** The Node that its native modules were built for, and that its `engines` accept. */
  readonly node?: string;
  /** Present if its `engines` accept no Node that was on PATH. It may work all the same. */
  readonly unmetNode?: { readonly wanted: string; readonly running: string };
  readonly image?: Omit<StagedImage, 'root' | 'archive'> & { readonly folder?: string; readonly archive?: string };
}

/** Entries that differ only in their arguments or grants share an install. Install scripts get the allowed hosts. */
export const keptKey = ({ code, command, sandbox, allowHosts }: LockedServer): string =>
  digestOf([1, code, command?.bin, sandbox?.backend, sandbox?.image, allowHosts, process.platform, process.arch]);

/** It has no `kept` if it must be installed, as it must for another Node when the one that it was built for is gone. */
export function openKept(server: LockedServer, context: Context): { readonly kept?: Kept; readonly changed?: string } {
  const { data, changed } = new KeptInstalls(context).open<Kept>(keptKey(server)) ?? {};
  if (changed !== undefined) return { changed };
  return data?.node === undefined || existsSync(data.node) ? { kept: data } : {};
}

export function asPlaced({ root, mounts, program, image }: Kept): Placed {
  const staged: StagedImage | undefined = image && {
    ...image,
    // Permissions were looked at when it was gated.
    root: image.folder === undefined ? undefined : { folder: image.folder, restrictionsOn: () => [] },
    archive: async () => image.archive ?? '',
  };
  return { parts: [{ root, mounts, image: staged }], program };
}
