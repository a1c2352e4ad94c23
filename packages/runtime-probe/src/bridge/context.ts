import type { Calls } from './calls.ts';
import type { Output } from './output.ts';
import type { Remote } from './remote.ts';

/** What the parts of one bridge share. */
export interface Context {
  readonly remote: Remote;
  readonly calls: Calls;
  readonly output: Output;
  readonly timeoutMs: number;
  /** Aborted when the bridge begins to close. */
  readonly closing: AbortSignal;
  notice(message: string): void;
}
