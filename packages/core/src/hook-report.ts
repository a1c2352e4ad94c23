import type { HostId } from './hosts.ts';
import type { ScriptReport } from './script-report.ts';

/** One hook, or one piece of inline shell in a skill or command, as one host runs it. */
export interface HookReport extends ScriptReport {
  /** The host's name for the event, or `inline-shell`. */
  readonly event: string;
  readonly host: HostId;
  /** Where it is declared, from the target's folder. */
  readonly file: string;
  readonly matcher?: string;
  /** What the host would have done about its answers. */
  readonly effects?: readonly ('blocked' | 'approved' | 'added-context' | 'rewrote-input')[];
  /** An estimate of what it adds to the model's context each time that it fires. */
  readonly tokens?: number;
  /** How long it took here. It differs from run to run, so the JSON format and evidence leave it out. */
  readonly milliseconds?: number;
}
