import { HOST_IDS, isObject, type JsonObject, LIMITS, nestsDeeper, suggest, toPointer } from '@plugproof/core';
import { attempt, usage } from '@plugproof/core/internal';
import { referencesIn } from './references.ts';
import { parseRequestText } from './request-text.ts';
import { compileSchema, regExpOf } from './schema.ts';
import { REPORT_FORMATS, type Request } from './types.ts';

const MAX_STEPS = 1000;
const MAX_SHOWN = 10;

interface RequestFault {
  /** A JSON pointer. */
  readonly at: string;
  readonly message: string;
}

/** Reads a request in YAML, or in JSON with comments and trailing commas. Throws `usage`, listing each fault with its line. */
export async function parseRequest(source: string | Uint8Array, label = 'the request'): Promise<Request> {
  const { value, lineOf } = await parseRequestText(source, label);
  const faults = faultsIn(value).slice(0, MAX_SHOWN);
  if (faults.length === 0) return withGather(value);
  throw usage(faults.map((fault) => `${label}:${lineOf(fault.at)}: ${describe(fault)}`).join('\n'));
}

export function requestOf(value: unknown, label: string): Request {
  const problems = requestProblems(value);
  if (problems.length > 0) throw usage(`${label}: ${problems.slice(0, MAX_SHOWN).join('; ')}`);
  return withGather(value);
}

const withGather = (value: unknown) => ({ ...(value as Request), gather: (value as Partial<Request>).gather ?? [] });

/** `earlier` is the ids of steps that have run already, which this request may refer to and must not reuse. */
export const requestProblems = (value: unknown, earlier: readonly string[] = []): string[] =>
  faultsIn(value, earlier).map(describe);

const describe = ({ at, message }: RequestFault): string => `${at || 'it'} ${message}`;

type AddFault = (at: string, message: string) => void;
type Field = readonly [expected: string, test: (value: unknown) => boolean, required?: boolean];

const isText = (value: unknown) => typeof value === 'string' && value.trim() !== '';
const TEXT: Field = ['a string that is not empty', isText];
const FLAG_OR_TEXT: Field = ['true, false or a string', (value) => typeof value === 'boolean' || isText(value)];
const required = ([expected, test]: Field): Field => [expected, test, true];

const STEPS: Field = [
  `a list of 1 to ${MAX_STEPS} steps`,
  (value) => Array.isArray(value) && value.length > 0 && value.length <= MAX_STEPS,
];
const ID: Field = [
  'a string of up to 64 letters, digits, - and _',
  (value) => typeof value === 'string' && /^[\w-]{1,64}$/.test(value),
  true,
];
const oneOf = (values: readonly string[]): Field => [
  `one of ${values.join(', ')}`,
  (value) => values.some((each) => each === value),
];

const REQUEST: Record<string, Field> = {
  formatVersion: ['1', (value) => value === 1],
  goal: required(TEXT),
  gather: required(STEPS),
  hooks: STEPS,
  upstream: [`a list of up to ${MAX_STEPS} routes`, (value) => Array.isArray(value) && value.length <= MAX_STEPS],
  report: ['an object', isObject],
};
const REPORT: Record<string, Field> = {
  title: TEXT,
  file: TEXT,
  format: oneOf(REPORT_FORMATS),
  summary: FLAG_OR_TEXT,
};
const STEP: Record<string, Field> = {
  id: ID,
  server: TEXT,
  tool: required(TEXT),
  args: ['an object', isObject],
  expect: ['an object or a list of them', (value) => isObject(value) || Array.isArray(value)],
  parallel: ['true or false', (value) => typeof value === 'boolean'],
};
const EXPECT: Record<string, Field> = {
  text: TEXT,
  pattern: ['a regular expression', (value) => isText(value) && attempt(() => regExpOf(String(value))) !== undefined],
  pointer: ['a JSON pointer, such as /items/0', (value) => typeof value === 'string' && /^(\/|$)/.test(value)],
  equals: ['a value', () => true],
  schema: ['a valid JSON Schema', (value) => isObject(value) && 'validate' in compileSchema(value)],
  error: FLAG_OR_TEXT,
};

const isHeader = ([name, value]: [string, unknown]) =>
  /^[\w-]+$/.test(name) && (typeof value === 'number' || (typeof value === 'string' && /^[\t -~]*$/.test(value)));
const ROUTE: Record<string, Field> = {
  method: ['a method, such as GET', (value) => typeof value === 'string' && /^[a-z-]+$/i.test(value)],
  url: [
    'an http or https URL, in which * stands for any text',
    (value) => typeof value === 'string' && /^https?:\/\/[\w.*-]+(?::\d{1,5})?(?:[/?][^#]*)?$/i.test(value),
    true,
  ],
  bodyContains: TEXT,
  status: ['a number from 200 to 599', (value) => typeof value === 'number' && /^[2-5]\d\d$/.test(`${value}`)],
  headers: ['an object of names and ASCII values', (value) => isObject(value) && Object.entries(value).every(isHeader)],
  json: ['a value', () => true],
  text: ['a string', (value) => typeof value === 'string'],
};

const HOOK_STEP: Record<string, Field> = {
  id: ID,
  event: required(TEXT),
  host: oneOf(HOST_IDS),
  with: ['an object', isObject],
  expect: ['an object', isObject, true],
};
const HOOK_EXPECT: Record<string, Field> = {
  decision: oneOf(['block', 'allow']),
  exitCode: ['a whole number', Number.isInteger],
  text: TEXT,
};
const ANY_CALLS: Field = [
  `a list of up to ${MAX_STEPS} steps`,
  (value) => Array.isArray(value) && value.length <= MAX_STEPS,
];

function faultsIn(value: unknown, earlier: readonly string[] = []): RequestFault[] {
  if (nestsDeeper(value, LIMITS.nesting))
    return [{ at: '', message: `nests deeper than the limit of ${LIMITS.nesting}` }];
  const faults: RequestFault[] = [];
  const add: AddFault = (at, message) => faults.push({ at, message });
  const fields = isObject(value) && value.hooks !== undefined ? { ...REQUEST, gather: ANY_CALLS } : REQUEST;
  if (!checkFields(value, '', fields, add)) return faults;
  if (isObject(value.report)) checkFields(value.report, '/report', REPORT, add);
  const ids = [...earlier];
  const stepsIn = (list: unknown): unknown[] => (Array.isArray(list) ? list.slice(0, MAX_STEPS) : []);
  const takeId = (at: string, { id }: JsonObject) => {
    if (typeof id !== 'string') return;
    // Markdown matches footnote labels without regard to case.
    if (ids.some((other) => other.toLowerCase() === id.toLowerCase())) add(`${at}/id`, `"${id}" is used twice`);
    ids.push(id);
  };
  for (const [index, step] of stepsIn(value.gather).entries()) {
    const at = `/gather/${index}`;
    if (!checkFields(step, at, STEP, add)) continue;
    for (const { id } of referencesIn(step.args)) {
      if (!ids.includes(id)) add(`${at}/args`, `refers to "${id}", which is not an earlier step${hint(id, ids)}`);
    }
    takeId(at, step);
    if (typeof step.expect !== 'object' || step.expect === null) continue;
    for (const [n, expect] of [step.expect].flat().entries()) {
      const where = `${at}/expect${Array.isArray(step.expect) ? `/${n}` : ''}`;
      if (checkFields(expect, where, EXPECT, add) && Object.keys(expect).length === 0) add(where, 'expects nothing');
    }
  }
  for (const [index, step] of stepsIn(value.hooks).entries()) {
    const at = `/hooks/${index}`;
    if (!checkFields(step, at, HOOK_STEP, add)) continue;
    takeId(at, step);
    if (!isObject(step.expect)) continue;
    checkFields(step.expect, `${at}/expect`, HOOK_EXPECT, add);
    if (Object.keys(step.expect).length === 0) add(`${at}/expect`, 'expects nothing');
  }
  for (const [index, route] of stepsIn(value.upstream).entries()) {
    const at = `/upstream/${index}`;
    if (checkFields(route, at, ROUTE, add) && 'json' in route && 'text' in route)
      add(at, 'takes json or text, not both');
  }
  return faults;
}

function checkFields(value: unknown, at: string, fields: Record<string, Field>, add: AddFault): value is JsonObject {
  if (!isObject(value)) {
    add(at, 'must be an object');
    return false;
  }
  const unknown = Object.keys(value).filter((key) => !Object.hasOwn(fields, key));
  for (const key of unknown.slice(0, MAX_SHOWN))
    add(at + toPointer(key), `is not a known key${hint(key, Object.keys(fields))}`);
  for (const [key, [expected, test, isRequired]] of Object.entries(fields)) {
    if (value[key] === undefined) {
      if (isRequired) add(`${at}/${key}`, 'is missing');
    } else if (!test(value[key])) add(`${at}/${key}`, `must be ${expected}`);
  }
  return true;
}

export function hint(word: string, known: readonly string[]): string {
  const meant = suggest(word, known);
  return meant ? ` (did you mean "${meant}"?)` : '';
}
