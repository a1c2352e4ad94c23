import { isObject, suggest, truncate } from '@plugproof/core';
import type { Field } from './field.ts';
import type { Effect, Problems } from './problems.ts';

const isString = (value: unknown) => typeof value === 'string';

const TYPES = {
  string: ['a string', isString],
  number: ['a number', (value) => typeof value === 'number'],
  count: ['a whole number', (value) => Number.isInteger(value) && Number(value) >= 0],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  object: ['an object', isObject],
  list: ['a list', Array.isArray],
  strings: ['a list of strings', (value) => Array.isArray(value) && value.every(isString)],
  stringMap: ['an object of strings', (value) => isObject(value) && Object.values(value).every(isString)],
} satisfies Record<string, [string, (value: unknown) => boolean]>;

export type JsonType = keyof typeof TYPES;
export type Types = JsonType | readonly JsonType[];

export function typeName(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** A target's text, short enough for a message. */
export const quote = (text: string): string => `"${truncate(text, 80)}"`;

/** How a message names a field: `"args"`, or `item 2 of "args"`. */
function labelOf(field: Field): string {
  if (field.pointer === '') return 'the top level';
  if (!/^\d+$/.test(field.name)) return quote(field.name);
  return `item ${Number(field.name) + 1} of ${quote(field.pointer.split('/').at(-2) ?? '')}`;
}

const isOfType = (value: unknown, types: Types): boolean =>
  typeof types === 'string' ? TYPES[types][1](value) : types.some((type) => TYPES[type][1](value));

/** False, with a problem, when the field is present and of none of the types. */
export function expectType(log: Problems, field: Field, types: Types, effect: Effect): boolean {
  if (!field.present || isOfType(field.value, types)) return true;
  const allowed = typeof types === 'string' ? [types] : types;
  const inner = [
    ...(allowed.includes('strings') ? field.items() : []),
    ...(allowed.includes('stringMap') ? field.members() : []),
  ].find((item) => item.text === undefined);
  const wrong = inner ?? field;
  const wanted = inner ? 'a string' : allowed.map((type) => TYPES[type][0]).join(' or ');
  log.add(
    effect,
    'wrong-type',
    wrong.at,
    `${labelOf(wrong)} is ${typeName(wrong.value)}, not ${wanted}`,
    `Make it ${wanted}.`,
  );
  return false;
}

/** `expectType` over an object's members. With `nullable`, null counts as absent. */
export function expectTypes(
  log: Problems,
  parent: Field,
  types: Readonly<Record<string, Types>>,
  effect: Effect,
  { nullable = false } = {},
): boolean {
  let sound = true;
  const members = parent.object ?? {};
  for (const name of Object.keys(members)) {
    const wanted = Object.hasOwn(types, name) ? types[name] : undefined;
    if (!wanted || isOfType(members[name], wanted) || (nullable && members[name] === null)) continue;
    if (!expectType(log, parent.get(name), wanted, effect)) sound = false;
  }
  return sound;
}

/** False, with a problem, when the key is absent or of another type. A misspelling of it is named as the cause. */
export function requireKey(log: Problems, parent: Field, key: string, types: Types, effect: Effect): boolean {
  const field = parent.get(key);
  if (field.present) return expectType(log, field, types, effect);
  const typo = parent.members().find((member) => suggest(member.name, [key]));
  if (typo) misspelt(log, typo, key, effect);
  else log.add(effect, 'missing-field', field.at, `"${key}" is missing`, `Add "${key}".`);
  return false;
}

/** False, with a problem, when the field is a string outside the choices. */
export function expectOneOf(log: Problems, field: Field, choices: readonly string[], effect: Effect): boolean {
  const { text } = field;
  if (text === undefined) return expectType(log, field, 'string', effect);
  if (choices.includes(text)) return true;
  const near = suggest(text, choices);
  const fix = near ? `Did you mean "${near}"?` : `Use one of: ${choices.join(', ')}.`;
  log.add(effect, 'invalid-value', field.at, `${labelOf(field)} cannot be ${quote(text)}`, fix);
  return false;
}

/**
 * Reports keys outside `known`. One that looks like a misspelling of an absent key has the effect `typo`; the rest have
 * `effect`, or pass in silence when that is undefined.
 */
export function unknownKeys(
  log: Problems,
  parent: Field,
  known: readonly string[],
  effect: Effect | undefined,
  typo: Effect = effect === undefined || effect === 'advice' ? 'objection' : effect,
): void {
  for (const name of Object.keys(parent.object ?? {})) {
    if (known.includes(name)) continue;
    const near = suggest(name, known);
    if (near && !parent.get(near).present) misspelt(log, parent.get(name), near, typo);
    else if (effect)
      log.add(effect, 'unknown-key', parent.get(name).keyAt, `${quote(name)} is not a known key`, 'Remove it.');
  }
}

function misspelt(log: Problems, field: Field, meant: string, effect: Effect): void {
  const message = `${quote(field.name)} is not a known key; did you mean "${meant}"?`;
  log.add(effect, 'unknown-key', field.keyAt, message, `Rename it to "${meant}".`);
}
