import { type AuditEventType, isObject, type JsonObject, sha256 } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';

/** One line of an audit log. */
export interface AuditEvent {
  readonly formatVersion: 1;
  /** One id per invocation. */
  readonly session: string;
  /** From 1, within the session. */
  readonly seq: number;
  readonly time: string;
  readonly type: AuditEventType;
  /** The `hash` of the session's previous event. */
  readonly prev: string | null;
  readonly data: JsonObject;
  /** Of this line's bytes up to the comma before this key, so the last event of a session is covered too. */
  readonly hash: string;
}

export const NEWLINE = 0x0a;
const OPENING = '{"formatVersion":1,"session":"';
const closing = (hash: string): string => `,"hash":"${hash}"}`;
const hashOf = (body: string | Uint8Array): string => `sha256:${sha256(body)}`;

export function encodeEvent(event: Omit<AuditEvent, 'formatVersion' | 'hash'>): { line: string; hash: string } {
  const { session, seq, time, type, prev, data } = event;
  const body = JSON.stringify({ formatVersion: 1, session, seq, time, type, prev, data }).slice(0, -1);
  const hash = hashOf(body);
  return { line: body + closing(hash), hash };
}

export type DecodedLine =
  | { readonly kind: 'intact' | 'edited'; readonly event: AuditEvent }
  /** `torn` is the start of an event, as a crash or a full disk leaves it. */
  | { readonly kind: 'torn' | 'foreign' };

export function decodeLine(bytes: Buffer): DecodedLine {
  const text = bytes.toString();
  const json: unknown = attempt(() => JSON.parse(text));
  if (json === undefined) {
    const begun = OPENING.startsWith(text.slice(0, OPENING.length));
    return { kind: begun && !/,"hash":"sha256:\w{64}"\}$/.test(text.slice(-100)) ? 'torn' : 'foreign' };
  }
  if (
    !isObject(json) ||
    json.formatVersion !== 1 ||
    typeof json.session !== 'string' ||
    !Number.isSafeInteger(json.seq)
  ) {
    return { kind: 'foreign' };
  }
  const event = json as unknown as AuditEvent;
  const end = typeof event.hash === 'string' ? closing(event.hash) : undefined;
  const intact = end !== undefined && text.endsWith(end) && hashOf(bytes.subarray(0, -end.length)) === event.hash;
  return { kind: intact ? 'intact' : 'edited', event };
}
