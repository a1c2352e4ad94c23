import { posix, resolve } from 'node:path';
import { decodeText } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { realPath, wayTo } from '../paths.ts';
import type { ArtifactContext, GitChanges, GitState } from '../types.ts';
import { fields, type Git, openGit } from './client.ts';
import { findRepository } from './repository.ts';
import { gitTags } from './tags.ts';

export const locate = (dir: string, { cwd }: ArtifactContext) => realPath(resolve(cwd, dir)) ?? resolve(cwd, dir);

export const commitOf = (git: Git, ref: string) =>
  git.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);

/** Undefined outside a repository. Throws `unavailable` when git cannot say. */
export async function gitState(dir: string, context: ArtifactContext): Promise<GitState | undefined> {
  const repository = findRepository(locate(dir, context));
  if (!repository) return undefined;
  const git = await openGit(repository, context);
  const [commit, dirty] = await Promise.all([commitOf(git, 'HEAD'), git.dirty()]);
  return { root: repository.root, commit, tags: gitTags(repository.root, context.env) ?? [], dirty };
}

/** What changed in a repository, committed or not, since it parted from `ref`. Throws `usage` for an unknown one. */
export async function changesSince(dir: string, ref: string, context: ArtifactContext): Promise<GitChanges> {
  const repository = findRepository(locate(dir, context));
  if (!repository) throw usage(`--since ${ref}: the target is not in a git repository`);
  const git = await openGit(repository, context);
  const named = await commitOf(git, ref);
  if (!named || !/^\w+$/.test(named)) {
    throw usage(
      `--since ${ref}: git knows no such commit`,
      'A shallow clone lacks older commits and tags: run git fetch --unshallow --tags.',
    );
  }
  // Compare with the point where the branches parted, so that later commits on `ref` do not count as changes.
  const base = (await git.ask(['merge-base', named, 'HEAD'])) ?? named;
  const [committed, dirty] = await Promise.all([
    git.run(['diff-tree', '-r', '-z', '--name-only', '--no-renames', base, 'HEAD']),
    git.dirty(),
  ]);
  const changed = [
    ...new Set([...fields(committed), ...dirty.filter((path) => !/(?:^|\/)node_modules\//.test(path))]),
  ].sort();
  const texts = await textsAt(
    git,
    base,
    changed.filter((path) => /^[^\r\n]*(?:\.json|\.toml|(?:__\w+__|version)\.py)$/.test(path)),
  );
  return {
    below(folder) {
      const way = wayTo(repository.root, locate(folder, context));
      const prefix = way && `${way}/`;
      const own = (path: string) => path.startsWith(prefix);
      return {
        ref,
        changed: changed.filter(own).map((path) => path.slice(prefix.length)),
        before: new Map(
          texts
            .filter(([path]) => own(path) || path.endsWith('marketplace.json'))
            .map(([path, text]) => [posix.relative(`/${way}`, `/${path}`), text]),
        ),
      };
    },
  };
}

async function textsAt(git: Git, commit: string, paths: readonly string[]): Promise<[string, string][]> {
  if (paths.length === 0) return [];
  const output = await git.run(['cat-file', '--batch'], paths.map((path) => `${commit}:${path}\n`).join(''));
  let at = 0;
  return paths.flatMap((path): [string, string][] => {
    const start = output.indexOf('\n', at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString('utf8', at, start)) ?? [];
    at = size ? start + Number(size) + 1 : start;
    return type === 'blob' ? [[path, decodeText(output.subarray(start, at - 1)).text]] : [];
  });
}
