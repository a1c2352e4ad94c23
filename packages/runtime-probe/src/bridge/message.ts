import { isObject, type JsonObject } from '@plugproof/core';
import { objectOf, parseJson, stringOf } from '../values.ts';
import { bytesAt, memberOf, partsOf } from './json-parts.ts';

/** A message as it was written, and what is needed to send it the right way. */
export interface Message {
  readonly kind: 'request' | 'notification' | 'reply' | 'invalid';
  readonly bytes: Buffer;
  readonly value: JsonObject;
  /** As JSON text, which keeps 1 apart from "1" and a 64-bit number whole. */
  readonly id?: string;
  readonly method?: string;
  readonly params: JsonObject;
}

export interface RpcError {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** The message in a line, body or event, or each message of a batch. Undefined when it is not JSON. */
export function readMessages(raw: Buffer): Message[] | undefined {
  const bytes = raw.subarray(0, 3).equals(BYTE_ORDER_MARK) ? raw.subarray(3) : raw;
  const value = parseJson(bytes.toString());
  if (value === undefined) return undefined;
  if (!Array.isArray(value) || value.length === 0) return [toMessage(bytes, value)];
  return partsOf(bytes).map(({ start, end }, index) => toMessage(bytes.subarray(start, end), value[index]));
}

function toMessage(bytes: Buffer, parsed: unknown): Message {
  const value = objectOf(parsed);
  const id = idText(value.id, bytes, ['id']);
  const method = stringOf(value.method);
  const isReply = ('result' in value || isObject(value.error)) && ('jsonrpc' in value || 'id' in value);
  const named = id === undefined ? 'notification' : 'request';
  const kind = method !== undefined ? named : isReply ? 'reply' : 'invalid';
  return { kind, bytes, value, id, method, params: objectOf(value.params) };
}

function idText(id: unknown, bytes: Buffer, path: readonly string[]): string | undefined {
  if (typeof id === 'string' || Number.isSafeInteger(id)) return JSON.stringify(id);
  return typeof id === 'number' ? bytesAt(bytes, path).toString().trim() : undefined;
}

/** The id of the request that a message cancels, if it is a cancellation. */
export const cancelledId = ({ kind, method, params, bytes }: Message): string | undefined =>
  kind === 'notification' && method === 'notifications/cancelled'
    ? idText(params.requestId, bytes, ['params', 'requestId'])
    : undefined;

export const messageOf = (value: JsonObject): Message => toMessage(Buffer.from(JSON.stringify(value)), value);

export function errorReply(id: string | undefined, error: RpcError): Message {
  const bytes = Buffer.from(`{"jsonrpc":"2.0","id":${id ?? 'null'},"error":${JSON.stringify(error)}}`);
  return { kind: 'reply', bytes, value: { error }, id, params: {} };
}

export const cancellation = (id: string, reason: string): Buffer =>
  Buffer.from(
    `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id},"reason":${JSON.stringify(reason)}}}`,
  );

/** The same bytes with another id. */
export function withId(message: Message, id: string): Message {
  const { bytes } = message;
  const old = memberOf(bytes, 'id');
  const inside = bytes.indexOf('{') + 1;
  const parts = old
    ? [bytes.subarray(0, old.start), Buffer.from(id), bytes.subarray(old.end)]
    : [bytes.subarray(0, inside), Buffer.from(`"id":${id},`), bytes.subarray(inside)];
  return { ...message, id, bytes: Buffer.concat(parts) };
}
