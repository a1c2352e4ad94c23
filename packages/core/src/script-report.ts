import type { Behaviour, SandboxRecord } from './behaviour.ts';

/** What came of a command that runs to its end, unlike a server. */
export interface ScriptReport {
  /** As its file spells it, redacted. */
  readonly command: string;
  readonly outcome: 'ran' | 'failed' | 'not-started';
  /** Why it was not started or failed, in a few words. */
  readonly reason?: string;
  /** For one that failed: whether a waiver covers that very failure. Only then can the gate pass. */
  readonly failureWaived?: boolean;
  /** Policy kept it from starting. */
  readonly refused?: boolean;
  /** Absent if nothing started. */
  readonly sandbox?: SandboxRecord;
  readonly behaviour?: Behaviour;
}

export interface InstallScriptReport extends ScriptReport {
  readonly package: string;
  readonly version?: string;
  /** Such as `postinstall`. */
  readonly script: string;
}
