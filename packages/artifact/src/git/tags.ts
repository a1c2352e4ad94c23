import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { findProgram, trustedPath } from '../find-program.ts';
import { realPath } from '../paths.ts';
import { readOptional } from '../snapshot/disk.ts';
import type { ArtifactContext } from '../types.ts';
import { invocation } from './invocation.ts';
import { findRepository, type Repository } from './repository.ts';

/** The tags at HEAD. Undefined outside a repository, or when git cannot say. Git is started only if there may be some. */
export function gitTags(dir: string, env: ArtifactContext['env'] = process.env): string[] | undefined {
  const repository = findRepository(realPath(dir) ?? dir);
  return repository && (mayHaveTagsAtHead(repository) ? askGit(repository, env)?.sort() : []);
}

/** False for a clone that has no tags, and for one whose packed tags are all on other commits. */
function mayHaveTagsAtHead(repository: Repository): boolean {
  const { commonDir } = repository;
  const hasLooseTags = attempt(() => readdirSync(join(commonDir, 'refs/tags')))?.length;
  if (hasLooseTags || existsSync(join(commonDir, 'reftable'))) return true;
  const file = join(commonDir, 'packed-refs');
  const packed = existsSync(file) ? readOptional(file) : '';
  if (packed === undefined) return true;
  if (!packed.includes(' refs/tags/')) return false;
  // Only a file that says so lists the commit of each annotated tag, on a line that starts with `^`.
  const head = /^# pack-refs with:.* fully-peeled /.test(packed) && headCommit(repository, packed);
  return !head || packed.includes(`${head} refs/tags/`) || packed.includes(`^${head}`);
}

/** Undefined unless HEAD is a commit, or a branch that holds one. */
function headCommit({ gitDir, commonDir }: Repository, packed: string): string | undefined {
  const head = readOptional(join(gitDir, 'HEAD'));
  const branch = head?.match(/^ref: (refs\/heads(?:\/[\w-][\w.-]*)+)\n/)?.[1];
  const packedLine = () => packed.split('\n').find((line) => line.endsWith(` ${branch}`));
  const loose = branch && join(commonDir, branch);
  const text = loose ? (existsSync(loose) ? readOptional(loose) : packedLine()) : head;
  return text?.match(/^[\da-f]{40,64}(?=\s)/)?.[0];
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
