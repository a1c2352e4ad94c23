import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readBounded } from '@plugproof/core';
import { findProgram, trustedPath } from '../find-program.ts';
import { attempt, readOptional } from '../snapshot/disk.ts';
import type { ArtifactContext } from '../types.ts';
import { invocation } from './invocation.ts';
import { findRepository, type Repository } from './repository.ts';

/** Beyond this many, starting git is quicker than opening each. */
const MAX_LOOSE_TAGS = 40;
const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/** The tags at HEAD, or undefined outside a repository. Git is started only where its files cannot say. */
export function gitTags(dir: string, env: ArtifactContext['env'] = process.env): string[] | undefined {
  const repository = findRepository(attempt(() => realpathSync.native(dir)) ?? dir);
  return repository && (fromFiles(repository) ?? fromGit(repository, env))?.sort();
}

function fromFiles({ gitDir, commonDir }: Repository): string[] | undefined {
  if (existsSync(join(commonDir, 'reftable'))) return undefined;
  const read = (folder: string, name: string) => readOptional(join(folder, name))?.trim();
  const packed = readOptional(join(commonDir, 'packed-refs')) ?? '';
  const loose = looseRefs(join(commonDir, 'refs/tags'), '');
  if (loose.length === 0 && !packed.includes(' refs/tags/')) return [];
  if (loose.length > MAX_LOOSE_TAGS || (packed !== '' && !/^#.* peeled/.test(packed))) return undefined;
  const commits = new Map<string, string | undefined>();
  for (const [, id, name = '', peeled] of packed.matchAll(/^(\w+) (.+)(?:\n\^(\w+))?/gm))
    commits.set(name, peeled ?? id);
  const pointer = read(gitDir, 'HEAD') ?? '';
  const branch = /^ref: (.+)/.exec(pointer)?.[1];
  const head = branch ? (read(commonDir, branch) ?? commits.get(branch)) : pointer;
  if (!head) return [];
  if (!OBJECT_ID.test(head)) return undefined;
  for (const name of loose) {
    const id = read(commonDir, `refs/tags/${name}`) ?? '';
    const commit = id === head ? id : peel(commonDir, id);
    if (!commit) return undefined;
    commits.set(`refs/tags/${name}`, commit);
  }
  return [...commits].flatMap(([name, id]) => (id === head && name.startsWith('refs/tags/') ? name.slice(10) : []));
}

const looseRefs = (dir: string, prefix: string): string[] =>
  (attempt(() => readdirSync(dir, { withFileTypes: true })) ?? []).flatMap((entry) =>
    entry.isDirectory() ? looseRefs(join(dir, entry.name), `${prefix}${entry.name}/`) : prefix + entry.name,
  );

/** What a loose object tags, or its own id when it is no tag. Undefined for a packed object or a tag of a tag. */
function peel(commonDir: string, id: string): string | undefined {
  if (!OBJECT_ID.test(id)) return undefined;
  const start = attempt(() => {
    const stored = readBounded(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)), 2 ** 20);
    return process
      .getBuiltinModule('node:zlib')
      .inflateSync(stored, { maxOutputLength: 2 ** 20 })
      .toString('latin1', 0, 200);
  });
  return start?.startsWith('tag ') ? /\0object (\w+)\ntype commit/.exec(start)?.[1] : start && id;
}

function fromGit(repository: Repository, given: ArtifactContext['env']): string[] | undefined {
  const git = findProgram('git', trustedPath(given));
  if (!git) return undefined;
  const { args, env } = invocation(repository, { SystemRoot: given.SystemRoot });
  const { status, stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync(git, [...args, 'show-ref', '--head', '--tags', '--dereference'], {
      env,
      encoding: 'utf8',
      timeout: 60_000,
      maxBuffer: 2 ** 28,
    });
  if (status !== 0 && status !== 1) return undefined;
  const head = /^(\w+) HEAD$/m.exec(stdout)?.[1];
  const refs = [...stdout.matchAll(/^(\w+) refs\/tags\/(.+?)(?:\^\{\})?$/gm)];
  return refs.flatMap(([, id, name]) => (id === head && name) || []);
}
