import type { JsonObject } from '@plugproof/core';
import { listOf } from '../../values.ts';
import { canonical, shown } from './values.ts';

/** `narrower` admits fewer values than before and `wider` more. `other` is a difference of unknown direction. */
export type Shift = readonly [direction: 'narrower' | 'wider' | 'other', detail: string];

const FLOORS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const CEILINGS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const FILTERS = ['format', 'pattern', 'multipleOf', 'uniqueItems'];
const OPAQUE = [
  '$ref',
  'not',
  'if',
  'then',
  'else',
  'contains',
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
  'patternProperties',
];

/** Generators differ on whether to spell out a bound that no real value reaches. */
function boundOf(schema: JsonObject, key: string): number | undefined {
  const bound = schema[key];
  if (typeof bound !== 'number' || Math.abs(bound) >= Number.MAX_SAFE_INTEGER) return undefined;
  return bound === 0 && /^min[A-Z]/.test(key) ? undefined : bound;
}

/** How the keywords that limit one value have moved. */
export function* compareLimits(old: JsonObject, next: JsonObject): Iterable<Shift> {
  const moved = (key: string) => `${key} ${shown(old[key])} → ${shown(next[key])}`;
  yield* compareValues(old.enum, next.enum);
  for (const key of [...FLOORS, ...CEILINGS]) {
    const sign = FLOORS.includes(key) ? 1 : -1;
    const strictness = (schema: JsonObject) => sign * (boundOf(schema, key) ?? -sign * Infinity);
    const [before, after] = [strictness(old), strictness(next)];
    if (before !== after) yield [after > before ? 'narrower' : 'wider', moved(key)];
  }
  for (const key of FILTERS) {
    const [before, after] = [old[key] || undefined, next[key] || undefined];
    // Some generators restate a format as a pattern.
    if (canonical(before) === canonical(after) || (key === 'pattern' && old.format && old.format === next.format))
      continue;
    yield [before === undefined ? 'narrower' : after === undefined ? 'wider' : 'other', moved(key)];
  }
  for (const key of OPAQUE) if (canonical(old[key]) !== canonical(next[key])) yield ['other', moved(key)];
}

function* compareValues(old: unknown, next: unknown): Iterable<Shift> {
  const [before, after] = [new Set(listOf(old).map(canonical)), new Set(listOf(next).map(canonical))];
  const lost = [...before].filter((value) => !after.has(value));
  const gained = [...after].filter((value) => !before.has(value));
  const some = (values: string[]) =>
    values.slice(0, 8).join(', ') + (values.length > 8 ? ` and ${values.length - 8} more` : '');
  if (!Array.isArray(old)) {
    if (Array.isArray(next)) yield ['narrower', `now limited to ${some(gained)}`];
  } else if (!Array.isArray(next)) yield ['wider', 'no longer limited to a list of values'];
  else {
    if (lost.length > 0) yield ['narrower', `can no longer be ${some(lost)}`];
    if (gained.length > 0) yield ['wider', `can now be ${some(gained)}`];
  }
}
