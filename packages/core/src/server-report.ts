import type { Assumed } from './assumed.ts';
import type { Behaviour, SandboxRecord } from './behaviour.ts';
import type { HostId } from './hosts.ts';

/** As the server listed it. Only `name` is known to have the stated type when the server is faulty. */
export interface Tool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema?: unknown;
  readonly outputSchema?: unknown;
  readonly annotations?: Readonly<Record<string, unknown>>;
}

export interface Prompt {
  readonly name: string;
  readonly description?: string;
  readonly arguments?: readonly { readonly name: string; readonly description?: string; readonly required?: boolean }[];
}

export interface Resource {
  /** For a resource template, its `uriTemplate`. */
  readonly uri: string;
  readonly name?: string;
  readonly description?: string;
  readonly mimeType?: string;
}

export interface ScorecardRow {
  /** A method (`tools/list`) or a check's name. */
  readonly id: string;
  readonly kind: 'method' | 'check';
  readonly title: string;
  readonly status: 'pass' | 'fail' | 'not-checked';
  readonly reason?: string;
  /**
   * Why a method or a check did not pass, where a program may need to know. Stored reports may lack it.
   * `error-reply`: not checked, as the server refused for a cause that may not be its own, such as a missing network.
   * `rate-limited`: not checked, as the server went on answering HTTP 429.
   * `invalid-entry`: failed for one tool's input schema, but the whole list arrived.
   */
  readonly code?: 'error-reply' | 'rate-limited' | 'not-offered' | 'not-called' | 'cut-short' | 'invalid-entry';
  readonly revision?: string;
  /** False for a check of another revision or transport, which leaves no gap in what is known. */
  readonly applies?: boolean;
}

export interface CallRecord {
  readonly kind: 'tool' | 'resource' | 'prompt';
  readonly name: string;
  readonly status: 'pass' | 'fail' | 'not-checked';
  readonly reason?: string;
  /**
   * Why a call did not pass, where a program may need to know. Stored reports may lack it.
   * `not-called`: it was never sent. `refused`: the tool answered with an error.
   * `request-refused`: what the tool asked of the network was refused, so its result proves nothing.
   * `threw`: its answer was an error of the language, such as a TypeError. `ended`: the server did not survive it.
   */
  readonly code?: 'not-called' | 'timed-out' | 'refused' | 'request-refused' | 'threw' | 'ended';
}

export interface ServerReport {
  readonly name: string;
  /** The name of the server that this entry is another way of starting, such as its bundle. */
  readonly sameAs?: string;
  readonly outcome: 'probed' | 'failed' | 'not-started';
  /** Why it was not started or failed, in a few words. */
  readonly reason?: string;
  /** For a failed server: whether a waiver covers that very failure. Only then can the gate pass. */
  readonly failureWaived?: boolean;
  /** Policy kept it from starting. */
  readonly refused?: boolean;
  /** Hosts that start a server differently get an entry each. */
  readonly hosts?: readonly HostId[];
  readonly transport?: 'stdio' | 'streamable-http' | 'sse';
  /** The command or URL, with places as `<package>` and secrets by name. */
  readonly command?: readonly string[];
  readonly url?: string;
  /** Present when it did not start as declared, and was started with a guess. */
  readonly assumed?: Assumed;
  /** What the sandbox showed it, beside the system and its interpreter. */
  readonly mounts?: readonly string[];
  /** The Receipt; absent if nothing started. */
  readonly sandbox?: SandboxRecord;
  readonly serverInfo?: { readonly name?: string; readonly version?: string };
  readonly instructions?: string;
  readonly protocolVersions: readonly string[];
  /** `tokens` is an estimate of the context that the definition costs. */
  readonly tools: readonly (Tool & { readonly tokens?: number })[];
  readonly tokens?: number;
  readonly prompts?: readonly Prompt[];
  readonly resources?: readonly Resource[];
  readonly resourceTemplates?: readonly Resource[];
  readonly scorecard?: readonly ScorecardRow[];
  readonly calls?: readonly CallRecord[];
  /** How many of `tools` were called, by the probe or a scenario. `behaviour` says nothing of the others. */
  readonly toolsCalled?: number;
  /** Definitions that were new or different when the tools were listed again after a call. */
  readonly changedTools?: readonly Tool[];
  readonly behaviour?: Behaviour;
}
