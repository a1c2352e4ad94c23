import type { SandboxRecord } from './behaviour.ts';
import type { Finding, NotChecked, WaivedFinding } from './finding.ts';
import type { ServerReport } from './server-report.ts';

/** Where a result came from. */
export interface Provenance {
  /** The name that the request uses. For a step that fires an event this is the host, and `tool` is the event. */
  readonly server: string;
  /** What the server called itself. */
  readonly serverName?: string;
  readonly serverVersion?: string;
  readonly tool: string;
  readonly argsDigest: string;
  readonly resultDigest: string;
  /** When the result arrived, in ISO 8601. */
  readonly time: string;
  /** Absent for a remote server. */
  readonly sandbox?: Pick<SandboxRecord, 'backend' | 'verified'>;
  /** The result rests on replies of the stand-in, and not of the real API. With `refused`, it was not checked. */
  readonly upstream?: 'refused' | 'canned' | 'replayed';
}

/** What one call returned. */
export interface Claim {
  /** The step's id: letters, digits, `-` and `_`. Unique among a report's claims and gaps. */
  readonly id: string;
  /** As sent, redacted. */
  readonly args: unknown;
  /** The server's own words, redacted. May have many lines. */
  readonly text: string;
  /** `text` was cut to a bound. The digest is of the whole result. */
  readonly truncated?: boolean;
  /** The result is an error, as the step expected. */
  readonly isError?: boolean;
  readonly provenance: Provenance;
}

/** A step that gave nothing to claim. */
export interface Gap {
  readonly id: string;
  readonly server: string;
  readonly tool: string;
  readonly kind: 'failed' | 'empty' | 'unavailable' | 'invalid-arguments' | 'refused' | 'skipped';
  readonly reason: string;
}

/** One part of a step's `expect`, judged. */
export interface Expectation {
  /** The step's id. */
  readonly id: string;
  readonly kind: 'text' | 'pattern' | 'pointer' | 'schema' | 'error' | 'decision' | 'exit-code' | 'upstream';
  readonly status: 'pass' | 'fail';
  readonly message: string;
}

/** What a model did for `ask`. */
export interface ModelUse {
  readonly name: string;
  readonly requests: number;
  /** As the endpoint reported them. */
  readonly promptTokens: number;
  readonly completionTokens: number;
}

/** The result of `run`, `ask` or a scenario. */
export interface RunReport {
  readonly formatVersion: 1;
  readonly command: 'run' | 'ask';
  readonly title: string;
  readonly goal: string;
  /** The request's own words. */
  readonly summary?: string;
  readonly verdict: 'pass' | 'fail' | 'refused' | 'incomplete';
  readonly claims: readonly Claim[];
  readonly gaps: readonly Gap[];
  readonly expectations: readonly Expectation[];
  /** Model-written. It cites claims as `[id]`, and each citation names one. */
  readonly narrative?: string;
  readonly model?: ModelUse;
  /** What each local server did during the calls, and the judgement of it. A scenario's are in the gate's report. */
  readonly servers?: readonly Pick<ServerReport, 'name' | 'sandbox' | 'mounts' | 'behaviour'>[];
  readonly findings?: readonly Finding[];
  readonly waived?: readonly WaivedFinding[];
  readonly notChecked?: readonly NotChecked[];
  /** What else a reader should know, such as why there is no narrative. */
  readonly notes: readonly string[];
}
