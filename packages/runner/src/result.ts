import { isObject, LIMITS, nestsDeeper, valueAt } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';

/** A server's answer, not yet redacted. */
export interface ToolAnswer {
  readonly raw: unknown;
  /** Empty when the server said nothing. */
  readonly text: string;
  /** The structured content, or else the text if it is JSON. */
  readonly data: unknown;
  readonly isError: boolean;
}

export function answerOf(raw: unknown): ToolAnswer {
  const { content, structuredContent, isError } = isObject(raw) ? raw : ({} as Record<string, unknown>);
  const said = (Array.isArray(content) ? content : [])
    .map(textOf)
    .filter((text) => text.trim() !== '')
    .join('\n');
  const text = said || (isBlank(structuredContent) ? '' : JSON.stringify(structuredContent, null, 2));
  return { raw, text, data: structuredContent ?? jsonIn(said), isError: isError === true };
}

export const errorAnswer = (code: number, message: string): ToolAnswer => ({
  raw: { error: { code, message } },
  text: message,
  data: undefined,
  isError: true,
});

/** Looks in the structured content, then in the text as JSON, then in the result as it was sent. */
export const valueIn = (answer: ToolAnswer, pointer: string): unknown =>
  [answer.data, jsonIn(answer.text), answer.raw]
    .map((root) => valueAt(root, pointer))
    .find((value) => value !== undefined);

function textOf(block: unknown): string {
  if (!isObject(block)) return '';
  const part = isObject(block.resource) ? block.resource : block;
  if (typeof part.text === 'string') return part.text;
  const bytes = part.data ?? part.blob;
  const size = typeof bytes === 'string' && bytes !== '' ? `${Buffer.byteLength(bytes, 'base64')} bytes` : undefined;
  if (!size && typeof part.uri !== 'string') return '';
  return `(${[block.type, part.uri, part.mimeType, size].filter((each) => typeof each === 'string').join(', ')})`;
}

/** An empty list is an answer. An object of empty strings is how an SDK wraps no answer. */
const isBlank = (value: unknown): boolean =>
  value === undefined ||
  value === null ||
  (typeof value === 'string' && value.trim() === '') ||
  (isObject(value) && Object.values(value).every(isBlank));

function jsonIn(text: string): unknown {
  const value: unknown = attempt(() => JSON.parse(text));
  return nestsDeeper(value, LIMITS.nesting) ? undefined : value;
}
