import type { StdioLaunch } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { canStart, type StartOptions } from './entry-file.ts';
import { peekJson } from './json-file.ts';
import type { DeclaredServer, ReadInput, Unstarted } from './model.ts';
import { kindOf } from './paths.ts';
import { Problems } from './problems.ts';

export const NOT_BUILT: Unstarted = { code: 'not-built', reason: 'a file that it needs is not there', required: true };

/**
 * `canStart` for a server that is taken from the working tree. What git ignores is there all the same, and a file that
 * a build makes may be yet to come.
 */
export function startsFromWorkingTree(
  log: Problems,
  input: ReadInput,
  launch: StdioLaunch<Word>,
  declared: DeclaredServer,
  { compiled = false, ...options }: StartOptions & { readonly compiled?: boolean } = {},
): boolean {
  const found = new Problems(log.hosts);
  canStart(found, { files: input.files }, launch, declared, options);
  const problems = found.list.filter(({ kind }) => kind !== 'not-shipped');
  for (const { effect, kind, at, message, fix, missing } of problems) {
    if (missing !== undefined && (compiled || isBuilt(input, missing)))
      log.add('objection', kind, at, `${message} yet`, 'Build it first.');
    else log.add(effect, kind, at, message, fix);
  }
  return problems.every(({ effect }) => effect === 'objection');
}

const BUILD_FOLDER = /^(?:dist|build|out|bundle|target|node_modules|\.?venv)$/;

/** Judged by the first part of the path that is not there, which in a monorepo lies within a package. */
function isBuilt({ files, tree }: ReadInput, path: string): boolean {
  const parts = path.split('/');
  const upTo = (index: number) => parts.slice(0, index + 1).join('/');
  const absent = parts.findIndex((_, index) => !kindOf(files, upTo(index)) && !files.leftOut(upTo(index)));
  if (BUILD_FOLDER.test(parts[absent] ?? '')) return true;
  const hasBuild = [files, tree].some((snapshot) => peekJson(snapshot, 'package.json').get('scripts', 'build').present);
  return absent === 0 && hasBuild && parts.length > 1;
}
