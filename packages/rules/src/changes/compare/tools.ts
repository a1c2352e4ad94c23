import { type Change, isObject, type Tool } from '@plugproof/core';
import { objectOf } from '../../values.ts';
import { addedAndRemoved, type Compared, mergeCompared, pairUp } from './pairs.ts';
import { compareSchemas, type SchemaChange } from './schema.ts';
import { canonical, reworded, shown } from './values.ts';

/** What a hint means when it is left out, by the specification. */
const HINT_DEFAULTS = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };

export function compareTools(before: readonly Tool[], after: readonly Tool[]): Compared {
  const paired = pairUp(before, after, (tool) => tool.name);
  const renames = pairUp(
    paired.removed,
    paired.added,
    ({ description }) => (description ? canonical(description) : undefined),
    ({ inputSchema }) =>
      isObject(inputSchema) && Object.keys(inputSchema.properties ?? {}).length > 0
        ? canonical(inputSchema)
        : undefined,
  ).both;
  const items = addedAndRemoved('tool', paired, (tool) => tool.name).map((change) => {
    const successor = change.kind === 'removed' && renames.find(([old]) => old.name === change.name)?.[1];
    return successor ? { ...change, detail: `probably renamed to ${successor.name}` } : change;
  });
  return mergeCompared([{ items }, ...paired.both.map(([old, next]) => compareTool(old, next))]);
}

function compareTool(old: Tool, next: Tool): Compared {
  // A schema that describes no object says nothing of the arguments, so mending it takes none away and adds none.
  const [was, is] = [old, next].map(
    ({ inputSchema }) => isObject(inputSchema) && (inputSchema.type === 'object' || isObject(inputSchema.properties)),
  );
  const input = was && is ? compareSchemas(old.inputSchema, next.inputSchema, 'input') : [];
  const output = compareOutputs(old, next);
  const faulty = !(was && is) && (old.inputSchema ?? next.inputSchema) !== undefined;
  const side = was ? 'the new release' : is ? 'the old release' : 'both releases';
  const unknown = { what: `${next.name}'s arguments`, reason: `the input schema is faulty in ${side}` };
  const endless = { what: `the schemas of ${next.name}`, reason: 'they branch too much to compare', required: true };
  const texts = [
    ['description', reworded(old.description, next.description)],
    ['title', reworded(old.title ?? old.annotations?.title, next.title ?? next.annotations?.title)],
  ] as const;
  const changes: SchemaChange[] = [
    ...(input ?? []),
    ...(output ?? []),
    ...compareHints(old, next),
    ...texts.flatMap(([detail, text]) => (text ? [{ kind: 'wording', detail, ...text } as const] : [])),
  ];
  return {
    items: changes.map((change) => ({ subject: 'tool', name: next.name, needs: needsOf(change.kind), ...change })),
    gaps: [...(faulty ? [unknown] : []), ...(input && output ? [] : [endless])],
  };
}

export const needsOf = (kind: Change['kind']): Change['needs'] =>
  kind === 'breaking' ? 'major' : kind === 'compatible' ? 'minor' : 'patch';

function compareOutputs({ outputSchema: old }: Tool, { outputSchema: next }: Tool): SchemaChange[] | undefined {
  if (!old) return next ? [{ kind: 'compatible', detail: 'now has an output schema' }] : [];
  return next ? compareSchemas(old, next, 'output') : [{ kind: 'breaking', detail: 'no longer has an output schema' }];
}

function compareHints(old: Tool, next: Tool): SchemaChange[] {
  const hintsOf = ({ annotations }: Tool): Record<string, unknown> => ({
    ...HINT_DEFAULTS,
    ...objectOf(annotations),
    title: undefined,
  });
  const [before, after] = [hintsOf(old), hintsOf(next)];
  // These two mean nothing for a tool that only reads.
  const irrelevant = after.readOnlyHint === true ? ['destructiveHint', 'idempotentHint'] : [];
  const hints = Object.keys({ ...before, ...after }).filter(
    (key) => canonical(before[key]) !== canonical(after[key]) && !irrelevant.includes(key),
  );
  const moves = hints.map((key) => `${key} ${shown(old.annotations?.[key])} → ${shown(next.annotations?.[key])}`);
  return hints.length > 0 ? [{ kind: 'annotation', hints, detail: moves.join(', ') }] : [];
}
