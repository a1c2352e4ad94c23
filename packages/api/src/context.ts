import { type AuditSink, NO_AUDIT, PlugproofError } from '@plugproof/core';

export type ProgressEvent =
  | { readonly type: 'step'; readonly message: string; readonly target?: string; readonly server?: string }
  | {
      readonly type: 'transcript';
      readonly server: string;
      readonly direction: 'sent' | 'received';
      readonly line: string;
    };

/** What every function takes. */
export interface CommonOptions {
  /** Default `process.cwd()`. */
  readonly cwd?: string;
  /** Default `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: ProgressEvent) => void;
  /** Append to this audit log. */
  readonly audit?: string;
  /** Log the arguments and results of calls, not only their digests. */
  readonly auditPayloads?: boolean;
  readonly now?: () => Date;
}

export interface Context {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly progress: (event: ProgressEvent) => void;
  readonly audit: AuditSink;
  readonly now: () => Date;
}

/** Runs one command with its defaults filled in. */
export async function withContext<T>(
  _command: string,
  options: CommonOptions,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  try {
    options.signal?.throwIfAborted();
    return await work({
      cwd: options.cwd ?? process.cwd(),
      env: options.env ?? process.env,
      signal: options.signal,
      progress: options.onProgress ?? (() => {}),
      audit: NO_AUDIT,
      now: options.now ?? (() => new Date()),
    });
  } catch (cause) {
    throw options.signal?.aborted ? new PlugproofError('aborted', 'interrupted', { cause }) : cause;
  }
}
