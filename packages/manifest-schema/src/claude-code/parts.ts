import type { Snapshot } from '@plugproof/core';
import { componentPath } from '../component-path.ts';
import type { Field } from '../field.ts';
import { readJson } from '../json-file.ts';
import { hasDefault } from '../misplaced.ts';
import { expectPath } from '../paths.ts';
import type { Problems } from '../problems.ts';
import { expectType, quote } from '../shape.ts';

export const defaultPath = (log: Problems, files: Snapshot, path: string): string[] =>
  hasDefault(log, files, path, '.claude-plugin') ? [path] : [];

/** The paths that exist, of those that some fields name. With `ending`, each must be such a file. */
export function declaredPaths(log: Problems, files: Snapshot, fields: readonly Field[], ending?: string): string[] {
  return fields.flatMap((field) => {
    const { text } = field;
    if (!expectType(log, field, 'string', 'reject') || text === undefined) return [];
    if (text === '.' && !ending) return [''];
    const path = componentPath(log, field, text.startsWith('./') ? 'skip' : 'reject');
    if (path === undefined) return [];
    if (!ending || text.endsWith(ending)) return expectPath(log, files, path, field.at, 'skip') ? [path] : [];
    log.add(
      'reject',
      'invalid-path',
      field.at,
      `${quote(text)} is not a ${ending} file`,
      'Name each file, or leave the key out to use the default.',
    );
    return [];
  });
}

export interface Part {
  readonly root: Field;
  /** It stands in the manifest. */
  readonly inline: boolean;
  /** False for a file that Claude Code cannot parse. */
  readonly loads: boolean;
}

/** The default file, then the JSON objects that some fields hold or name. All of them are loaded. */
export function jsonParts(log: Problems, files: Snapshot, fields: readonly Field[], fallback: string): Part[] {
  const named = declaredPaths(
    log,
    files,
    fields.filter((field) => !field.object),
    '.json',
  );
  const defaults =
    named.includes(`.claude-plugin/${fallback}`) && !files.entry(fallback) ? [] : defaultPath(log, files, fallback);
  const parts = [...new Set([...defaults, ...named])].flatMap((file) => {
    let root: Field | undefined;
    const loads = log.survives(() => {
      root = readJson(log, files, file, 'skip', ['bom']);
    });
    return root ? [{ root, inline: false, loads }] : [];
  });
  return [...parts, ...fields.filter((field) => field.object).map((root) => ({ root, inline: true, loads: true }))];
}
