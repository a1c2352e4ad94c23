import { type AuditSink, NO_AUDIT, PlugproofError } from '@plugproof/core';
import type { Context, ProgressEvent } from '@plugproof/engine/internal';
import { VERSION } from './version.ts';

/** What every function takes. */
export interface CommonOptions {
  /** Default `process.cwd()`. */
  readonly cwd?: string;
  /** Default `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: ProgressEvent) => void;
  /** A log file to append a session to, or a sink that takes the events as they are. */
  readonly audit?: string | AuditSink;
  /** Log the arguments and results of calls, not only their digests. */
  readonly auditPayloads?: boolean;
  readonly now?: () => Date;
}

/** Runs one command with its defaults filled in, and in the audit log if one is asked for. */
export async function withContext<T>(
  command: string,
  options: CommonOptions,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const context: Context = {
    cwd: options.cwd ?? process.cwd(),
    env: options.env ?? process.env,
    signal: options.signal,
    progress: options.onProgress ?? (() => {}),
    audit: typeof options.audit === 'object' ? options.audit : NO_AUDIT,
    now: options.now ?? (() => new Date()),
    version: VERSION,
  };
  const interruptible = async (given: Context) => {
    try {
      options.signal?.throwIfAborted();
      return await work(given);
    } catch (cause) {
      throw options.signal?.aborted ? new PlugproofError('aborted', 'interrupted', { cause }) : cause;
    }
  };
  if (typeof options.audit !== 'string') return interruptible(context);
  const { withAuditLog } = await import('./audit.ts');
  return withAuditLog({ command, file: options.audit, payloads: options.auditPayloads }, context, interruptible);
}
