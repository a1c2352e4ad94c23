import {
  decodeText,
  isObject,
  type JsonObject,
  LIMITS,
  nestsDeeper,
  PlugproofError,
  reasonOf,
  suggest,
} from '@plugproof/core';
import { referencesIn } from './references.ts';
import { compileSchema, regExpOf } from './schema.ts';
import { REPORT_FORMATS, type Request } from './types.ts';

const MAX_STEPS = 1000;

/** Reads a request in JSON or YAML. Throws `usage`, listing all that is wrong with it. */
export async function parseRequest(source: string | Uint8Array, label = 'the request'): Promise<Request> {
  const text = typeof source === 'string' ? source : decodeText(source).text;
  let value: unknown;
  try {
    value = await parseText(text, label);
  } catch (cause) {
    throw new PlugproofError('usage', `${label}: ${reasonOf(cause).split('\n')[0]?.replace(/:$/, '')}`, { cause });
  }
  return requestOf(value, label);
}

async function parseText(text: string, label: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/\.json$/i.test(label)) throw error;
    const { parse } = await import('yaml');
    return parse(text, { maxAliasCount: LIMITS.yamlAliases, logLevel: 'error', merge: true, resolveKnownTags: false });
  }
}

export function requestOf(value: unknown, label: string): Request {
  const problems = requestProblems(value);
  if (problems.length > 0) throw new PlugproofError('usage', `${label}: ${problems.slice(0, 10).join('; ')}`);
  return value as Request;
}

type Field = readonly [expected: string, test: (value: unknown) => boolean, required?: boolean];

const isText = (value: unknown) => typeof value === 'string' && value.trim() !== '';
const TEXT: Field = ['a string that is not empty', isText];
const FLAG_OR_TEXT: Field = ['true, false or a string', (value) => typeof value === 'boolean' || isText(value)];
const required = ([expected, test]: Field): Field => [expected, test, true];

const REQUEST: Record<string, Field> = {
  formatVersion: ['1', (value) => value === 1],
  goal: required(TEXT),
  gather: [
    `a list of 1 to ${MAX_STEPS} steps`,
    (value) => Array.isArray(value) && value.length > 0 && value.length <= MAX_STEPS,
    true,
  ],
  report: ['an object', isObject],
};
const REPORT: Record<string, Field> = {
  title: TEXT,
  file: TEXT,
  format: [`one of ${REPORT_FORMATS.join(', ')}`, (value) => REPORT_FORMATS.some((format) => format === value)],
  summary: FLAG_OR_TEXT,
};
const STEP: Record<string, Field> = {
  id: [
    'a string of up to 64 letters, digits, - and _',
    (value) => typeof value === 'string' && /^[\w-]{1,64}$/.test(value),
    true,
  ],
  server: TEXT,
  tool: required(TEXT),
  args: ['an object', isObject],
  expect: ['an object or a list of them', (value) => isObject(value) || Array.isArray(value)],
  parallel: ['true or false', (value) => typeof value === 'boolean'],
};
const EXPECT: Record<string, Field> = {
  text: TEXT,
  pattern: ['a regular expression', (value) => isText(value) && isPattern(String(value))],
  pointer: ['a JSON pointer, such as /items/0', (value) => typeof value === 'string' && /^(\/|$)/.test(value)],
  equals: ['a value', () => true],
  schema: ['a valid JSON Schema', (value) => isObject(value) && 'validate' in compileSchema(value)],
  error: FLAG_OR_TEXT,
};

/** `earlier` is the ids of steps that have run already, which this request may refer to and must not reuse. */
export function requestProblems(value: unknown, earlier: readonly string[] = []): string[] {
  if (nestsDeeper(value, LIMITS.nesting)) return [`it nests deeper than the limit of ${LIMITS.nesting}`];
  const problems: string[] = [];
  if (!checkFields(value, '', REQUEST, problems)) return problems;
  if (isObject(value.report)) checkFields(value.report, '/report', REPORT, problems);
  const ids = [...earlier];
  for (const [index, step] of (Array.isArray(value.gather) ? value.gather.slice(0, MAX_STEPS) : []).entries()) {
    const at = `/gather/${index}`;
    if (!checkFields(step, at, STEP, problems)) continue;
    for (const { id } of referencesIn(step.args)) {
      if (!ids.includes(id))
        problems.push(`${at}/args refers to "${id}", which is not an earlier step${hint(id, ids)}`);
    }
    if (typeof step.id === 'string') {
      // Markdown matches footnote labels without regard to case.
      const folded = step.id.toLowerCase();
      if (ids.some((id) => id.toLowerCase() === folded)) problems.push(`${at}/id "${step.id}" is used twice`);
      ids.push(step.id);
    }
    if (typeof step.expect !== 'object' || step.expect === null) continue;
    for (const [n, expect] of [step.expect].flat().entries()) {
      const where = `${at}/expect${Array.isArray(step.expect) ? `/${n}` : ''}`;
      if (checkFields(expect, where, EXPECT, problems) && Object.keys(expect).length === 0)
        problems.push(`${where} expects nothing`);
    }
  }
  return problems;
}

function checkFields(
  value: unknown,
  at: string,
  fields: Record<string, Field>,
  problems: string[],
): value is JsonObject {
  if (!isObject(value)) {
    problems.push(`${at || 'it'} must be an object`);
    return false;
  }
  for (const key of Object.keys(value)) {
    if (!Object.hasOwn(fields, key)) problems.push(`${at}/${key} is not a known key${hint(key, Object.keys(fields))}`);
  }
  for (const [key, [expected, test, isRequired]] of Object.entries(fields)) {
    if (value[key] === undefined) {
      if (isRequired) problems.push(`${at}/${key} is missing`);
    } else if (!test(value[key])) problems.push(`${at}/${key} must be ${expected}`);
  }
  return true;
}

export function hint(word: string, known: readonly string[]): string {
  const meant = suggest(word, known);
  return meant ? ` (did you mean "${meant}"?)` : '';
}

function isPattern(pattern: string): boolean {
  try {
    regExpOf(pattern);
    return true;
  } catch {
    return false;
  }
}
