import type { AuditSink } from '@plugproof/core';

export type ProgressEvent =
  | { readonly type: 'step'; readonly message: string; readonly target?: string; readonly server?: string }
  | {
      readonly type: 'transcript';
      readonly server: string;
      readonly direction: 'sent' | 'received';
      readonly line: string;
    };

/** The caller's surroundings. No stage reads them from `process`. */
export interface Context {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly progress: (event: ProgressEvent) => void;
  readonly audit: AuditSink;
  readonly now: () => Date;
  /** A release that is opened will be installed too, so resolving its dependencies can start at once. */
  readonly willInstall?: boolean;
  /** The version of plugproof, which reports name. */
  readonly version: string;
}
