import { type Change, isObject, type JsonObject, LIMITS } from '@plugproof/core';
import { listOf, objectOf } from '../../values.ts';
import { areTaggedApart, covers, flatten, formsOf } from './schema-forms.ts';
import { compareLimits, type Shift } from './schema-limits.ts';
import { canonical, reworded, shown } from './values.ts';

export type SchemaChange = Pick<Change, 'kind' | 'detail' | 'hints' | 'before' | 'after'>;

/** Callers send an input, so it may only widen. They read an output, so it may only narrow. */
type SchemaRole = 'input' | 'output';

interface SchemaWalk {
  readonly role: SchemaRole;
  readonly roots: readonly [unknown, unknown];
  /** The pairs of schemas that are being compared further up. Meeting one again stops a recursive schema. */
  readonly above: readonly (readonly [unknown, unknown])[];
  spend(): void;
}

const MAX_STEPS = 50_000;
class TooLarge extends Error {}

/** The differences that a caller can notice, or `undefined` if the schemas branch too much to tell. */
export function compareSchemas(old: unknown, next: unknown, role: SchemaRole): SchemaChange[] | undefined {
  if (canonical(old) === canonical(next)) return [];
  let steps = 0;
  const spend = () => {
    if (++steps > MAX_STEPS) throw new TooLarge();
  };
  try {
    return compare(old, next, '', { role, roots: [old, next], above: [], spend });
  } catch (error) {
    if (error instanceof TooLarge) return undefined;
    throw error;
  }
}

const nameOf = (path: string, { role }: SchemaWalk): string =>
  role === 'input' ? (path ? `argument ${path}` : 'arguments') : path ? `result field ${path}` : 'result';

function toSchemaChange([direction, detail]: Shift, path: string, walk: SchemaWalk): SchemaChange {
  const breaks = direction === (walk.role === 'input' ? 'narrower' : 'wider');
  return {
    kind: direction === 'other' ? 'changed' : breaks ? 'breaking' : 'compatible',
    detail: `${nameOf(path, walk)}: ${detail}`,
  };
}

function compare(oldSchema: unknown, nextSchema: unknown, path: string, outer: SchemaWalk): SchemaChange[] {
  if (outer.above.some(([a, b]) => a === oldSchema && b === nextSchema)) return [];
  if (outer.above.length > LIMITS.nesting) throw new TooLarge();
  const walk = { ...outer, above: [...outer.above, [oldSchema, nextSchema] as const] };
  const [old, next] = [flatten(oldSchema, walk.roots[0]), flatten(nextSchema, walk.roots[1])];
  const wording = reworded(old.description, next.description);
  const defaulted = canonical(old.default) !== canonical(next.default);
  return [
    ...(wording ? [{ kind: 'wording', detail: nameOf(path, walk), ...wording } as const] : []),
    ...(defaulted
      ? [toSchemaChange(['other', `default ${shown(old.default)} → ${shown(next.default)}`], path, walk)]
      : []),
    ...compareForms(formsOf(old, walk.roots[0], walk.spend), formsOf(next, walk.roots[1], walk.spend), path, walk),
  ];
}

/** Compares each alternative that callers rely on with the closest alternative in the other release. */
function compareForms(
  old: readonly JsonObject[],
  next: readonly JsonObject[],
  path: string,
  walk: SchemaWalk,
): SchemaChange[] {
  const input = walk.role === 'input';
  const [relied, offered] = input ? [old, next] : [next, old];
  const union = old.length > 1 || next.length > 1;
  const harm = (changes: readonly SchemaChange[]) =>
    changes.reduce((sum, { kind }) => sum + (kind === 'breaking' ? 1000 : 1), 0);
  const matches = relied.map(
    (form) =>
      offered
        .filter(
          (other) =>
            covers(other, form) &&
            !(union && (input ? areTaggedApart(form, other, walk.roots) : areTaggedApart(other, form, walk.roots))),
        )
        .map((other) => ({
          other,
          changes: input ? compareForm(form, other, path, walk) : compareForm(other, form, path, walk),
        }))
        .sort((a, b) => harm(a.changes) - harm(b.changes))[0],
  );
  const changes = matches.flatMap((match) => match?.changes ?? []);
  const typesOf = (forms: readonly JsonObject[]) =>
    [...new Set(forms.map(({ type = 'any' }) => (typeof type === 'string' ? type : shown(type))))]
      .sort()
      .join(' or ') || 'nothing';
  const [before, after] = [typesOf(old), typesOf(next)];
  const spare = offered.some((form) => !matches.some((match) => match?.other === form));
  const stranded = matches.includes(undefined);
  if (before === after && !spare && !stranded) return changes;
  const detail =
    before === after ? (stranded === input ? 'lost a form' : 'has a new form') : `type ${before} → ${after}`;
  return [{ kind: stranded ? 'breaking' : 'compatible', detail: `${nameOf(path, walk)}: ${detail}` }, ...changes];
}

function compareForm(old: JsonObject, next: JsonObject, path: string, walk: SchemaWalk): SchemaChange[] {
  walk.spend();
  const limits = Array.from(compareLimits(old, next), (shift) => toSchemaChange(shift, path, walk));
  if (
    old.type !== next.type &&
    (old.type === undefined || next.type === undefined) &&
    !(old.properties && next.properties)
  )
    return limits;
  return [...limits, ...compareProperties(old, next, path, walk), ...compareItems(old, next, path, walk)];
}

function compareItems(old: JsonObject, next: JsonObject, path: string, walk: SchemaWalk): SchemaChange[] {
  const [before, after] = [listOf(old.prefixItems ?? old.items), listOf(next.prefixItems ?? next.items)];
  const tuple = before.length > after.length ? before : after;
  const places = tuple.flatMap((_, index) => compare(before[index], after[index], `${path}[${index}]`, walk));
  return isObject(old.items) || isObject(next.items)
    ? [...places, ...compare(old.items, next.items, `${path}[]`, walk)]
    : places;
}

function compareProperties(old: JsonObject, next: JsonObject, path: string, walk: SchemaWalk): SchemaChange[] {
  const propertiesOf = ({ properties }: JsonObject) => new Map(Object.entries(objectOf(properties)));
  const [before, after] = [propertiesOf(old), propertiesOf(next)];
  const [wasRequired, isRequired] = [new Set(listOf(old.required)), new Set(listOf(next.required))];
  const names = new Set(
    [...before.keys(), ...after.keys(), ...wasRequired, ...isRequired].filter((name) => typeof name === 'string'),
  );
  const input = walk.role === 'input';
  const changes = [...names].flatMap((name): SchemaChange[] => {
    const inner = path ? `${path}.${name}` : name;
    const label = nameOf(inner, walk);
    // A server fills in a default, whatever its schema generator says is required.
    const filled = input && flatten(after.get(name), walk.roots[1]).default !== undefined;
    const demanded = isRequired.has(name) && !wasRequired.has(name) && !filled;
    if (before.has(name) && !after.has(name)) return [{ kind: 'breaking', detail: `${label} removed` }];
    if (!before.has(name) && after.has(name)) {
      return [
        input && demanded
          ? { kind: 'breaking', detail: `new required ${label}` }
          : { kind: 'compatible', detail: `new ${input ? 'optional ' : ''}${label}` },
      ];
    }
    return [
      ...(demanded ? [toSchemaChange(['narrower', 'now required'], inner, walk)] : []),
      ...(wasRequired.has(name) && !isRequired.has(name) && !filled
        ? [toSchemaChange(['wider', 'now optional'], inner, walk)]
        : []),
      ...compare(before.get(name), after.get(name), inner, walk),
    ];
  });
  // Whether undeclared keys are refused matters only to a map: a caller that kept to the declared ones sees no change.
  const isMap =
    path !== '' &&
    before.size === 0 &&
    after.size === 0 &&
    (old.additionalProperties ?? next.additionalProperties) !== undefined;
  return isMap
    ? [...changes, ...compare(old.additionalProperties, next.additionalProperties, `${path}.*`, walk)]
    : changes;
}
