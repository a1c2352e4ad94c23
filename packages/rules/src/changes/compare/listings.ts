import { type Change, isObject, type Prompt, type Resource } from '@plugproof/core';
import { listOf } from '../../values.ts';
import { addedAndRemoved, type Compared, pairUp } from './pairs.ts';
import { compareSchemas } from './schema.ts';
import { needsOf } from './tools.ts';
import { reworded, shown } from './values.ts';

function descriptionChange(subject: Change['subject'], name: string, old: unknown, next: unknown): Change[] {
  const text = reworded(old, next);
  return text ? [{ subject, name, kind: 'wording', needs: 'patch', detail: 'description', ...text }] : [];
}

/** A prompt's arguments follow the same rules as a tool's. */
function schemaOf(prompt: Prompt) {
  const all = listOf(prompt.arguments).filter(isObject);
  return {
    properties: Object.fromEntries(
      all.map(({ name, description }) => [shown(name).replace(/^"|"$/g, ''), { description }]),
    ),
    required: all.filter(({ required }) => required === true).map(({ name }) => name),
  };
}

export function comparePrompts(before: readonly Prompt[], after: readonly Prompt[]): Partial<Compared> {
  const paired = pairUp(before, after, (prompt) => prompt.name);
  const changed = paired.both.flatMap(([old, next]): Change[] => [
    ...(compareSchemas(schemaOf(old), schemaOf(next), 'input') ?? []).map(
      (change) => ({ subject: 'prompt', name: next.name, needs: needsOf(change.kind), ...change }) as const,
    ),
    ...descriptionChange('prompt', next.name, old.description, next.description),
  ]);
  return { items: [...addedAndRemoved('prompt', paired, (prompt) => prompt.name), ...changed] };
}

export function compareResources(before: readonly Resource[], after: readonly Resource[]): Partial<Compared> {
  const paired = pairUp(before, after, (resource) => resource.uri);
  const changed = paired.both.flatMap(([old, { uri: name, mimeType, description }]): Change[] => {
    const detail = `mimeType ${shown(old.mimeType)} → ${shown(mimeType)}`;
    return [
      ...(shown(old.mimeType) === shown(mimeType)
        ? []
        : [{ subject: 'resource', name, kind: 'changed', needs: 'patch', detail } as const]),
      ...descriptionChange('resource', name, old.description, description),
    ];
  });
  return { items: [...addedAndRemoved('resource', paired, (resource) => resource.uri), ...changed] };
}
