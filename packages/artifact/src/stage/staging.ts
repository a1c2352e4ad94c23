import { chmodSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratch, type TemporaryFolder, throwIfAborted, writing } from '../scratch.ts';
import type { ArtifactContext, Staged, Staging, StagingFailure } from '../types.ts';
import { digestFolders } from './digest.ts';

export type Prepared = Omit<Staged, 'digest' | 'close'> & {
  /** The folder that holds all the code. */
  readonly code: string;
};

export const isFailure = (result: object): result is StagingFailure => 'status' in result;

export const broken = (code: StagingFailure['code'], reason: string, detail: readonly string[] = []) =>
  ({ status: 'broken', code, reason, detail }) satisfies StagingFailure;

type Prepare = (folder: string) => Promise<Prepared | StagingFailure>;

/** Prepares code in a temporary folder. The folder is removed at once on failure, and otherwise by `close`. */
export const inScratch = async (context: ArtifactContext, prepare: Prepare): Promise<Staging> =>
  stageIn(makeScratch(context), context, prepare);

/** Prepares code in a folder that stays the caller's. */
export const inFolder = (path: string, context: ArtifactContext, prepare: Prepare): Promise<Staging> =>
  stageIn({ path, remove() {} }, context, prepare);

async function stageIn(scratch: TemporaryFolder, context: ArtifactContext, prepare: Prepare): Promise<Staging> {
  try {
    const prepared = await prepare(scratch.path);
    throwIfAborted(context);
    if (isFailure(prepared)) {
      scratch.remove();
      return prepared;
    }
    writing(scratch.path, () => makeReadable(scratch.path));
    const { code, ...staged } = prepared;
    let digest: Promise<string> | undefined;
    return {
      status: 'staged',
      staged: {
        ...staged,
        digest: () => (digest ??= digestFolders([code], context)),
        close: async () => scratch.remove(),
      },
    };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

/** The sandbox may run the server as another user, whatever the umask was. */
export function makeReadable(path: string): void {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return;
  const mode = stats.isDirectory() || stats.mode & 0o100 ? 0o755 : 0o644;
  if ((stats.mode & 0o7777) !== mode) chmodSync(path, mode);
  if (stats.isDirectory()) for (const name of readdirSync(path)) makeReadable(join(path, name));
}
