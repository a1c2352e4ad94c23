import type { Duplex, Readable, Writable } from 'node:stream';
import type { AuditSink, CallRecord, Prompt, Resource, ScorecardRow, Severity, Tool } from '@plugproof/core';
import type { CheckId } from './catalog.ts';

/** One fresh server process, seen from the client. */
export interface Connection {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly exited?: Promise<{ readonly code: number | null; readonly signal: string | null }>;
  /** Told, and awaited, before each of `listing`, `tool:NAME`, `resource:URI`, `prompt:NAME` and `shutdown`. */
  phase?(name: string): Promise<void> | void;
  /** How much it has written to stderr so far. */
  stderrBytes?(): number;
  /** Ends the process for good. Called once. */
  close?(): Promise<unknown> | undefined;
}

/** A server that is already running: a `ChildProcess`, or any pair of streams. The probe ends by closing `stdin`. */
export interface Streams {
  readonly stdin: Writable | null;
  readonly stdout: Readable | null;
}

export type Endpoint =
  | Streams
  /** `connect` is called again only when a check needs a fresh process. What it throws is passed on. */
  | { readonly connect: () => Promise<Connection> | Connection }
  | HttpEndpoint;

export interface HttpEndpoint {
  readonly url: string;
  readonly transport?: 'streamable-http' | 'sse';
  /** Sent, never recorded. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Further `HOST[:PORT]` that the user consented to. */
  readonly allowHosts?: readonly string[];
  /** The user typed this URL, so it may resolve to a private address. Default true. */
  readonly typed?: boolean;
  /** Reaches a server inside a sandbox, in place of the network. It is tried until the server listens. */
  readonly dial?: (port: number) => Promise<Duplex>;
  /** With `dial`: the end of the server's process, which stops the waiting. */
  readonly exited?: Connection['exited'];
  /** With `dial`: a process in the server's network namespace, through which its bound addresses are read. */
  readonly pid?: number;
  /** Its users run it in a container, where a published port works only if it listens on more than loopback. */
  readonly inContainer?: boolean;
  /** With `dial`: how much the server has written to stderr so far. */
  stderrBytes?(): number;
  phase?(name: string): Promise<void> | void;
}

export interface ProbeOptions {
  /** For start-up and for each request that must be answered. Default 60 s. */
  readonly timeoutMs?: number;
  /**
   * Tools to call. `read-only` and `all` also read a resource and get a prompt. Default `none`.
   * With `all`, a fault in a tool that is not read-only is a warning, and a server that a call ends is started again.
   */
  readonly calls?: 'none' | 'read-only' | 'all' | readonly string[];
  /** With `all` or `read-only`: no other tool is called. */
  readonly onlyTools?: readonly string[];
  /** Told, before a call, of each text by which a made-up argument can be known again. */
  readonly onMarker?: (argument: string, marker: string) => void;
  /** The server was started with made-up keys or addresses, so a list that fails may be no fault of its own. */
  readonly madeUpValues?: boolean;
  readonly secrets?: readonly string[];
  /** Gets each message, redacted. */
  readonly onTranscript?: (direction: 'sent' | 'received', line: string) => void;
  readonly audit?: AuditSink;
  readonly signal?: AbortSignal;
}

/** A failed check. Each cause gives one violation, however many tools or methods show it. */
export interface Violation {
  /** The name of the rule that reports it: `protocol/CHECK`. */
  readonly check: CheckId;
  readonly severity: Severity;
  readonly message: string;
  /** The tool, method or URI concerned. */
  readonly subject?: string;
  readonly detail?: readonly string[];
}

/** Why the probe ended early. The caller explains it, since only the caller has the server's stderr. */
export interface Failure {
  readonly kind: 'exited' | 'timeout' | 'unreachable' | 'unauthorized' | 'rate-limited' | 'protocol';
  /** `start-up` until the first handshake is done. */
  readonly phase: string;
  readonly message: string;
  /** Which call of `connect` it happened on, from 0. */
  readonly connection: number;
  /** What a server that never answered wrote to stdout, such as its usage text. */
  readonly stdout?: readonly string[];
  /** Set when the probe went on after it. A `tolerated` one came of a tool that is neither read-only nor named. */
  readonly inCall?: 'tolerated' | 'fatal';
}

export interface Observation {
  /** A handshake succeeded. With `failure.kind` `protocol`, a violation says why it did not. */
  readonly connected: boolean;
  readonly failure?: Failure;
  /** With `calls: 'all'`, each call that ended the server. The first fatal one is the `failure`, if there is no other. */
  readonly endings?: readonly Failure[];
  readonly transport: 'stdio' | 'streamable-http' | 'sse';
  readonly protocolVersions: readonly string[];
  readonly serverInfo?: { readonly name?: string; readonly version?: string };
  readonly instructions?: string;
  /** From connecting to the first reply. */
  readonly startupMs?: number;
  /** What it wrote to stderr while starting, listing and being called with success: not what odd requests provoked. */
  readonly stderrBytes?: number;
  readonly tools: readonly Tool[];
  /** Definitions that were new or different when the tools were listed again after a call. */
  readonly changedTools?: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly resources: readonly Resource[];
  readonly resourceTemplates: readonly Resource[];
  /** `text` is what the model would read of the result, cut to a bound. */
  readonly calls: readonly (CallRecord & { readonly text?: string })[];
  readonly violations: readonly Violation[];
  readonly scorecard: readonly ScorecardRow[];
}

/** A plain client for real calls, in whichever era the server speaks. */
export interface Client {
  readonly serverInfo: { readonly name?: string; readonly version?: string };
  readonly protocolVersion: string;
  listTools(): Promise<readonly Tool[]>;
  /** The raw result. Rejects on a JSON-RPC error (with its numeric `code`), a time-out or a lost connection. */
  callTool(name: string, args: unknown, options?: { readonly timeoutMs?: number }): Promise<unknown>;
  close(): Promise<void>;
}
