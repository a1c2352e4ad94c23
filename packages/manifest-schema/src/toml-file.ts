import { LIMITS, nestsDeeper, reasonOf, type Snapshot } from '@plugproof/core';
import { parse, TomlError } from 'smol-toml';
import { Field } from './field.ts';
import type { Effect, Problems } from './problems.ts';
import { readText } from './text-file.ts';

/** The table in a TOML file; undefined, with a problem, when it cannot be read. */
export function readToml(log: Problems, files: Snapshot, file: string, effect: Effect): Field | undefined {
  const { text, encoding, unreadable } = readText(files, file, { refuseUnmarked: true });
  try {
    if (unreadable) throw new Error(unreadable);
    if (encoding.startsWith('utf-16'))
      log.add(effect, 'invalid-toml', { file, line: 1 }, `${file} has UTF-16 encoding`, 'Save the file as UTF-8.');
    const value = parse(text, { integersAsBigInt: 'asNeeded' });
    if (nestsDeeper(value, LIMITS.nesting)) throw new Error(`nested deeper than the limit of ${LIMITS.nesting}`);
    return new Field(value, file);
  } catch (error) {
    // The rest of the parser's message quotes the file, which may hold secrets.
    const [reason] = reasonOf(error).replace('Invalid TOML document: ', '').split('\n');
    const line = error instanceof TomlError ? error.line : undefined;
    log.add(effect, 'invalid-toml', { file, line }, `${file} cannot be read: ${reason}`);
    return undefined;
  }
}
