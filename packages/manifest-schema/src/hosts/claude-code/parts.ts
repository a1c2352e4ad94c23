import type { Snapshot } from '@plugproof/core';
import { componentPath, expectFolder } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { hasDefault } from '../../misplaced.ts';
import { expectPath, inside } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectType, quote } from '../../shape.ts';

export const defaultPath = (log: Problems, files: Snapshot, path: string): string[] =>
  hasDefault(log, files, path, '.claude-plugin') ? [path] : [];

/** The paths that exist, of those that some fields name. `kind` is what each must be. */
export function declaredPaths(
  log: Problems,
  files: Snapshot,
  fields: readonly Field[],
  kind?: '.md' | '.json' | 'folder',
): string[] {
  return fields.flatMap((field) => {
    const { text } = field;
    if (!expectType(log, field, 'string', 'reject') || text === undefined) return [];
    if (text === '.' && kind === 'folder') return [''];
    // Claude Code follows ".." for as long as it stays inside.
    const path =
      (text.startsWith('./') && inside(text)) || componentPath(log, field, text.startsWith('./') ? 'skip' : 'reject');
    if (path === undefined) return [];
    if (kind && kind !== 'folder' && !text.endsWith(kind)) {
      log.add(
        'reject',
        'invalid-path',
        field.at,
        `${quote(text)} is not a ${kind} file`,
        'Name each file, or leave the key out to use the default.',
      );
      return [];
    }
    return expectPath(log, files, path, field.at, 'skip') &&
      (kind !== 'folder' || expectFolder(log, files, path, field))
      ? [path]
      : [];
  });
}

export interface JsonPart {
  readonly root: Field;
  /** It stands in the manifest. */
  readonly inline: boolean;
  /** False for a file that Claude Code cannot parse. */
  readonly loads: boolean;
}

/** The default file, then the JSON objects that some fields hold or name. All of them are loaded. */
export function jsonParts(log: Problems, files: Snapshot, fields: readonly Field[], fallback: string): JsonPart[] {
  const named = declaredPaths(
    log,
    files,
    fields.filter((field) => !field.object),
    '.json',
  );
  const defaults = named.length > 0 && !files.entry(fallback) ? [] : defaultPath(log, files, fallback);
  const parts = [...new Set([...defaults, ...named])].flatMap((file) => {
    let root: Field | undefined;
    const loads = log.survives(() => {
      root = readJson(log, files, file, 'skip');
    });
    return root ? [{ root, inline: false, loads }] : [];
  });
  return [...parts, ...fields.filter((field) => field.object).map((root) => ({ root, inline: true, loads: true }))];
}
