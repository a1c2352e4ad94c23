import { type Quirk, type Readable, readDocument } from './document.ts';
import { Field } from './field.ts';
import type { Effect, Problems } from './problems.ts';
import { expectType } from './shape.ts';

const FIXES = {
  bom: 'Save the file as UTF-8 without a byte-order mark.',
  'utf-16': 'Save the file as UTF-8.',
  comment: 'Remove the comments: the file must be strict JSON.',
  'trailing-comma': 'Remove the comma.',
};

/**
 * The object in a JSON file, or undefined when there is no such file or no object in it. A quirk that the host does not
 * accept is a problem with `effect`, and the value is still returned, so that the rest can be checked.
 */
export function readJson(
  log: Problems,
  files: Readable,
  file: string,
  effect: Effect,
  accepted: readonly Quirk['kind'][] = [],
): Field | undefined {
  const root = readJsonValue(log, files, file, effect, accepted);
  return root && expectType(log, root, 'object', effect) ? root : undefined;
}

/** The same, for a file that may hold any value. */
export function readJsonValue(
  log: Problems,
  files: Readable,
  file: string,
  effect: Effect,
  accepted: readonly Quirk['kind'][] = [],
): Field | undefined {
  const document = readDocument(files, file);
  if (!document) return undefined;
  if (document.error) {
    log.add(effect, 'invalid-json', document.error.at, `${file} cannot be read: ${document.error.message}`);
    return undefined;
  }
  for (const { kind, at, description } of document.quirks) {
    if (accepted.includes(kind)) continue;
    if (kind === 'duplicate-key') log.add('objection', kind, at, `${file} has ${description}`);
    else log.add(effect, 'invalid-json', at, `${file} has ${description}`, FIXES[kind]);
  }
  return new Field(document.value, file);
}

/** A JSON file's value, to look into without judging it. Absent when there is no such file or it is broken. */
export const peekJson = (files: Readable, file: string): Field => new Field(readDocument(files, file)?.value, file);
