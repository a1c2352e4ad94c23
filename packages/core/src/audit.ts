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

export interface AuditSink {
  /** Returns once the event is in the log; throws if it cannot be written. `data.outcome` is `ok` or `failed`. */
  record(type: AuditEventType, data: Readonly<Record<string, unknown>>): void;
}

export const NO_AUDIT: AuditSink = { record() {} };
