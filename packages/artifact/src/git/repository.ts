import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '@plugproof/core/internal';
import { readOptional } from '../snapshot/disk.ts';

export interface Repository {
  /** The top of the working tree. */
  readonly root: string;
  /** Holds HEAD and the index. */
  readonly gitDir: string;
  /** Holds the refs, objects and configuration. It differs from `gitDir` in a linked working tree. */
  readonly commonDir: string;
}

/** The repository whose working tree starts exactly at `root`. */
export function repositoryAt(root: string): Repository | undefined {
  const dotGit = join(root, '.git');
  const stats = attempt(() => statSync(dotGit, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  const pointer = stats.isDirectory() ? '.git' : readOptional(dotGit)?.match(/^gitdir: (.+)/)?.[1];
  const gitDir = pointer && resolve(root, pointer);
  if (!gitDir || !existsSync(join(gitDir, 'HEAD'))) return undefined;
  return { root, gitDir, commonDir: resolve(gitDir, readOptional(join(gitDir, 'commondir'))?.trim() ?? '') };
}

/** `start`, then each folder above it. */
export function* ancestors(start: string): Generator<string> {
  for (let dir = start; ; dir = dirname(dir)) {
    yield dir;
    if (dirname(dir) === dir) return;
  }
}

export function findRepository(dir: string): Repository | undefined {
  for (const root of ancestors(dir)) {
    const repository = repositoryAt(root);
    if (repository) return repository;
  }
  return undefined;
}

export const usesSha256 = ({ commonDir }: Repository): boolean =>
  /^\s*objectformat\s*=\s*sha256/im.test(readOptional(join(commonDir, 'config')) ?? '');
