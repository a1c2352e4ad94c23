import { isObject, type JsonObject } from '@plugproof/core';
import { listOf, objectOf } from '../values.ts';

/** The text blocks of a tool's result, a resource or a prompt. */
export function textOf(result: JsonObject): string {
  const messages = listOf(result.messages).map((message) => objectOf(message).content);
  const blocks = [...listOf(result.content), ...listOf(result.contents), ...messages].filter(isObject);
  return blocks
    .map((block) => (isObject(block.resource) ? block.resource.text : block.text))
    .filter((text) => typeof text === 'string')
    .join('\n');
}

/** Every string in a JSON value, as the model would read it: unescaped. */
export const stringsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value
      ? Object.values(value).flatMap(stringsIn)
      : [];
