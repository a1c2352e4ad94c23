import { decodeText, isObject, LIMITS, nestsDeeper, PlugproofError, type Report } from '@plugproof/core';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { reportSchema } from './schema.ts';

const HINT = 'Save one with: plugproof gate --output report.json';
const MAX_NESTING = LIMITS.nesting * 2;

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Compiled on first use, which takes longer than most runs of `check`. */
let validate: ValidateFunction<Report> | undefined;

/** Tells a report or an evidence file, even a damaged one, from a target such as server.json. */
export function looksSaved(bytes: Uint8Array, label?: string): boolean {
  const { text } = decodeText(bytes, label);
  return /"dsseEnvelope"\s*:/.test(text) || (/"formatVersion"\s*:/.test(text) && /"(verdict|tool)"\s*:/.test(text));
}

/** Reads a saved JSON report. `unwrap` takes the report out of JSON that holds one, such as an evidence file. */
export function parseReport(content: string | Uint8Array, label: string, unwrap = (json: unknown) => json): Report {
  const text = typeof content === 'string' ? content : decodeText(content, label).text;
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's message quotes the file, which may be a key passed by mistake.
    throw malformed(label, text.trim() ? 'not valid JSON' : 'it is empty', HINT);
  }
  return checkReport(unwrap(json), label);
}

function checkReport(value: unknown, label: string): Report {
  if (!isObject(value) || typeof value.formatVersion !== 'number' || !('verdict' in value))
    throw malformed(label, 'not a plugproof report or evidence file', HINT);
  if (value.formatVersion !== 1)
    throw malformed(label, `its format version is ${value.formatVersion}, and this plugproof reads 1`);
  if ('claims' in value) throw malformed(label, 'it is a report of run or ask, not of check, gate or diff');
  if (nestsDeeper(value, MAX_NESTING))
    throw new PlugproofError('limit', `${label}: nested deeper than the limit of ${MAX_NESTING} levels`);
  validate ??= new Ajv({ meta: false, validateSchema: false, code: { optimize: false } }).compile<Report>(reportSchema);
  if (!validate(value)) throw malformed(label, `not a whole report: ${validate.errors?.map(describe).join('; ')}`);
  if (value.shard && value.shard.index > value.shard.count) throw malformed(label, 'its shard is not one of its count');
  return value;
}

function describe({ keyword, instancePath, params }: ErrorObject): string {
  if (keyword === 'required') return `${instancePath}/${params.missingProperty} is missing`;
  if (keyword === 'enum') return `${instancePath} must be one of ${params.allowedValues.join(', ')}`;
  // The schema's only integers, and its only bounds, are those of positions.
  return `${instancePath} must be ${TYPE_NAMES[params.type] ?? 'a whole number from 1'}`;
}

const malformed = (label: string, reason: string, hint?: string) =>
  new PlugproofError('malformed', `${label}: ${reason}`, { hint });
