import { dirname, posix } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { wayTo } from '../paths.ts';
import type { PendingFile } from '../snapshot/preview.ts';
import type { ArtifactContext } from '../types.ts';
import { fields, openGit } from './client.ts';
import { trackedFiles } from './index-file.ts';
import { findRepository } from './repository.ts';

/**
 * Puts new execute bits and names in git's index, and then runs `write`. If anything fails, the index is put back. Users
 * get both from git, which on Windows and macOS does not notice them on disk. No content is staged.
 */
export async function recordInGit(
  files: readonly PendingFile[],
  context: ArtifactContext,
  write: () => void,
): Promise<void> {
  const undo: (() => Promise<unknown>)[] = [];
  try {
    for (const file of files.filter(({ executable, name }) => executable || name)) {
      const restore = await record(file, context).catch((cause) => {
        const message = `${wayTo(context.cwd, file.path)}: ${reasonOf(cause)}; no file was changed`;
        throw new PlugproofError('not-written', message, { cause });
      });
      if (restore) undo.unshift(restore);
    }
    write();
  } catch (error) {
    for (const restore of undo) await restore();
    throw error;
  }
}

async function record({ path, executable, name }: PendingFile, context: ArtifactContext) {
  const repository = findRepository(dirname(path));
  const from = repository ? wayTo(repository.root, path) : '';
  if (!repository || !trackedFiles(repository, from).has(from)) return undefined;
  // Being interrupted must not keep the index from being put back.
  const git = await openGit(repository, { ...context, signal: undefined });
  const [entry = ''] = fields(await git.run(['ls-files', '--stage', '-z', '--', `:(literal)${from}`]));
  const [mode, hash = '', stage] = entry.split(/[ \t]/);
  if (stage !== '0') throw new Error('it has a merge conflict');
  const to = name ? posix.join(posix.dirname(from), name) : from;
  // A mode of 0 removes an entry.
  const move = (old: string, next: string, as?: string) =>
    git.run(['update-index', '-z', '--index-info'], `0 ${hash}\t${old}\0${as} ${hash}\t${next}\0`);
  await move(from, to, executable ? '100755' : mode);
  return () => move(to, from, mode);
}
