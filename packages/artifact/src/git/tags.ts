import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { findProgram, trustedPath } from '../find-program.ts';
import { realPath } from '../paths.ts';
import { readOptional } from '../snapshot/disk.ts';
import type { ArtifactContext } from '../types.ts';
import { invocation } from './invocation.ts';
import { findRepository, type Repository } from './repository.ts';

/** The tags at HEAD. Undefined outside a repository, or when git cannot say. Git is started only if there are tags. */
export function gitTags(dir: string, env: ArtifactContext['env'] = process.env): string[] | undefined {
  const repository = findRepository(realPath(dir) ?? dir);
  return repository && (mayHaveTags(repository) ? askGit(repository, env)?.sort() : []);
}

function mayHaveTags({ commonDir }: Repository): boolean {
  const packed = join(commonDir, 'packed-refs');
  return (
    existsSync(join(commonDir, 'reftable')) ||
    Boolean(attempt(() => readdirSync(join(commonDir, 'refs/tags')))?.length) ||
    (existsSync(packed) && (readOptional(packed)?.includes(' refs/tags/') ?? true))
  );
}

/** execa cannot be used here: it is imported late, and `gitTags` is synchronous. */
function askGit(repository: Repository, given: ArtifactContext['env']): string[] | undefined {
  const git = findProgram('git', trustedPath(given));
  if (!git) return undefined;
  const { args, env } = invocation(repository, { SystemRoot: given.SystemRoot });
  const { status, stdout, error } = process
    .getBuiltinModule('node:child_process')
    .spawnSync(git, [...args, 'show-ref', '--head', '--tags', '--dereference'], {
      env,
      encoding: 'utf8',
      timeout: 60_000,
      maxBuffer: 2 ** 28,
    });
  throwIfOutOfDescriptors(error);
  if (status !== 0 && status !== 1) return undefined;
  const head = /^(\w+) HEAD$/m.exec(stdout)?.[1];
  const refs = [...stdout.matchAll(/^(\w+) refs\/tags\/(.+?)(?:\^\{\})?$/gm)];
  return refs.flatMap(([, id, name]) => (id === head && name) || []);
}
