import { isUtf8 } from 'node:buffer';
import { isObject, type JsonObject } from '@plugproof/core';
import { parseJson } from '../values.ts';

export interface Frame {
  readonly text: string;
  readonly messages: readonly JsonObject[];
  /** Why it is not, or not only, a message. */
  readonly noise?: 'text' | 'encoding';
}

/** A JSON log line may well have an `id`, a `method` or an `error`, so one such key does not make a message. */
const isMessage = (value: unknown): value is JsonObject =>
  isObject(value) && ('jsonrpc' in value || ('id' in value && ('result' in value || isObject(value.error))));

function parse(text: string): readonly JsonObject[] | undefined {
  // Throwing is slow, and a server may print millions of lines.
  if (!/^\s*[[{]/.test(text)) return undefined;
  const items = [parseJson(text)].flat();
  return items.length > 0 && items.every(isMessage) ? items : undefined;
}

/** Reads one line or event. A message behind stray text is still taken, so that the text is the only finding. */
export function readFrame(bytes: Buffer): Frame {
  const text = bytes.toString();
  const messages = parse(text);
  if (!isUtf8(bytes)) return { text, messages: messages ?? [], noise: 'encoding' };
  if (messages) return { text, messages };
  const start = text.search(/\{\s*"(?:jsonrpc|id|result)"/);
  return { text, messages: (start > 0 && parse(text.slice(start))) || [], noise: 'text' };
}

/** Joins the lines of a pretty-printed message, so that the line breaks are the only finding. */
export class Reassembler {
  private held: string | undefined;

  add(line: string): readonly JsonObject[] {
    if (/^\{\s*$/.test(line)) this.held = '';
    if (this.held === undefined) return [];
    const text = this.held + line;
    const last = /^\}\s*$/.test(line);
    this.held = last || text.length > 2 ** 24 ? undefined : text;
    return (last && parse(text)) || [];
  }
}

const KEYS = new Set(['jsonrpc', 'id', 'method', 'params', 'result', 'error']);

/** What a strict client would reject in a message's outer layer. */
export function envelopeFault(message: JsonObject): string | undefined {
  const { jsonrpc, id, method, params, result, error } = message;
  if (jsonrpc !== '2.0') return 'lacks "jsonrpc": "2.0"';
  const extra = Object.keys(message).find((key) => !KEYS.has(key));
  if (extra !== undefined) return 'has a key that JSON-RPC does not define';
  if (method !== undefined) {
    if (typeof method !== 'string') return 'has a method that is not a string';
    if (result !== undefined || error !== undefined) return 'is both a request and a reply';
    if (id === null) return 'is a notification with "id": null';
    return params === undefined || isObject(params) ? undefined : 'has params that are not an object';
  }
  if (result !== undefined && error !== undefined) return 'has both a result and an error';
  if (result !== undefined) return isObject(result) ? undefined : 'has a result that is not an object';
  if (error === undefined) return 'has neither a result nor an error';
  const whole = isObject(error) && Number.isInteger(error.code) && typeof error.message === 'string';
  return whole ? undefined : 'has an error without an integer code and a string message';
}
