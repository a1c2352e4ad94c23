import { isObject, type JsonObject } from '@plugproof/core';
import { listOf, objectOf } from '../values.ts';

/** The blocks of a tool's result, a resource or a prompt. An embedded resource stands for its block. */
export function blocksOf(result: JsonObject): JsonObject[] {
  const messages = listOf(result.messages).map((message) => objectOf(message).content);
  const blocks = [...listOf(result.content), ...listOf(result.contents), ...messages].filter(isObject);
  return blocks.map((block) => (isObject(block.resource) ? block.resource : block));
}

export const textOf = (result: JsonObject): string =>
  blocksOf(result)
    .map(({ text }) => text)
    .filter((text) => typeof text === 'string')
    .join('\n');

/** Every string in a JSON value, as the model would read it: unescaped. */
export const stringsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value
      ? Object.values(value).flatMap(stringsIn)
      : [];
