import { isAbsolute, resolve } from 'node:path';
import { decodeText, LIMITS, readBounded } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import type { Located } from '@plugproof/manifest-schema';
import type { Context } from '../context.ts';
import { type Entry, expand } from './entry.ts';

/** The variables of the entry's `envFile`, each placed at that key. Undefined when the file cannot be read. */
export function envFileVariables(entry: Entry, context: Context): [string, Located<string>][] | undefined {
  const { envFile } = entry.server.declared;
  if (!envFile) return [];
  const named = expand(envFile.value, entry, context);
  const path = named && (isAbsolute(named) ? named : entry.project && resolve(entry.project, named));
  const text = path ? attempt(() => decodeText(readBounded(path, LIMITS.documentBytes)).text) : undefined;
  if (text === undefined) return undefined;
  // VS Code also takes `NAME: value`, which Node's parser of such files would miss.
  const lines = text.matchAll(/^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:](.*)$/gm);
  return Array.from(lines, ([, name = '', value = '']) => [
    name,
    { value: value.trim().replace(/^(["'])(.*)\1$/, '$2'), at: envFile.at },
  ]);
}
