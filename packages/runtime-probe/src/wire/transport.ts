import type { JsonObject } from '@plugproof/core';
import type { Interruption } from '../run.ts';

export type Id = string | number;

/** `status` is the HTTP status, where there is one. */
export type Reply =
  | { readonly kind: 'result'; readonly result: JsonObject; readonly status?: number }
  /** Without `code`, it is an HTTP refusal that holds no JSON-RPC error. */
  | {
      readonly kind: 'error';
      readonly code?: number;
      readonly message: string;
      readonly data?: unknown;
      readonly status?: number;
      /** HTTP reported success, but the body was no MCP reply. */
      readonly foreign?: boolean;
    }
  /** Nothing came in time. */
  | { readonly kind: 'silent' }
  /** Something came that cannot be read, and a violation says so. */
  | { readonly kind: 'unusable' };

export type Refusal = Extract<Reply, { kind: 'error' }>;

/** Header names are in lower case. `undefined` leaves out one that would be sent. */
export type Headers = Readonly<Record<string, string | undefined>>;

export interface Outgoing {
  readonly text: string;
  readonly id?: Id;
  readonly method?: string;
  readonly params?: JsonObject;
  readonly headers?: Headers;
}

/** The HTTP exchange that a message arrived in. */
export interface Exchange {
  readonly id: Id | undefined;
  readonly status: number;
}

export interface Receiver {
  receive(bytes: Buffer, exchange?: Exchange): void;
  /** Settles a request that its HTTP exchange did not answer. */
  settle(id: Id, reply: Reply | Interruption): void;
  awaits(id: Id): boolean;
  tooLong(id?: Id): void;
  repliedToNotification(message: unknown): void;
  lose(reason: Interruption): void;
}

export interface Transport {
  /** Which process it leads to. */
  readonly connection: number;
  /** Resolves once the message is delivered, with the refusal if HTTP refused it. Never rejects. */
  send(message: Outgoing): Promise<Refusal | undefined>;
  phase(name: string): Promise<void> | void;
  stderrBytes(): number | undefined;
  /** Told the version that `initialize` agreed on. */
  agree?(version: string): void;
  /** Closes the HTTP exchange of a request. */
  abandon?(id: Id): void;
  /** Closes stdin and says whether the process then ended; undefined when that cannot be seen. */
  hangUp?(graceMs: number): Promise<boolean | undefined>;
  /** Whether a message is waiting for the newline that would end it. */
  unended?(): boolean;
  close(): Promise<void>;
}
