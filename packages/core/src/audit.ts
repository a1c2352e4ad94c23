export type AuditEventType =
  | 'start'
  | 'end'
  | 'approval'
  | 'refusal'
  | 'launch'
  | 'exit'
  | 'egress-blocked'
  | 'call'
  | 'fetch'
  | 'write'
  | 'signature'
  | 'model';

export interface AuditHead {
  readonly session: string;
  readonly seq: number;
  readonly hash: string;
}

export interface AuditSink {
  /** Returns once the event is in the log; throws if it cannot be written. `data.outcome` is `ok` or `failed`. */
  record(type: AuditEventType, data: Readonly<Record<string, unknown>>): void;
  /** The log's absolute path, if there is one. */
  readonly file?: string;
  /** Keeps these values out of every later event. */
  conceal?(secrets: readonly string[]): void;
  /** The latest event of this session. Only a sink that keeps a log has it. */
  head?(): AuditHead;
}

export const NO_AUDIT: AuditSink = { record() {} };
