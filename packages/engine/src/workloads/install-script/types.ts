import type { Staged, StagingFailure } from '@plugproof/artifact';
import type { InstallScript } from '@plugproof/artifact/internal';
import type { SandboxRecord } from '@plugproof/core';
import type { Outcome } from '@plugproof/sandbox-launch';

export type Ending =
  /** `offline`: it was denied a host, or may have been unseen, so what it meant to fetch may be missing. */
  | { readonly kind: 'ran'; readonly offline: boolean }
  /** By its own fault, as it would for its users. */
  | { readonly kind: 'failed'; readonly how: string; readonly words: readonly string[] }
  /** It was not started, or lacked something that a user's machine has. `cutShort`: we ended it, so not all was seen. */
  | { readonly kind: 'unfinished'; readonly reason: string; readonly cutShort?: boolean }
  /** It belongs to an optional package that was removed. */
  | { readonly kind: 'dropped' };

export interface ScriptRun {
  readonly script: InstallScript;
  readonly ending: Ending;
  /** Absent if it was not started. */
  readonly exit?: Outcome & { readonly receipt: SandboxRecord };
}

/** One install, after its scripts. */
export interface Build {
  readonly staged: Staged;
  readonly runs: readonly ScriptRun[];
  /** Why nothing was installed, when that needed a build. */
  readonly failure?: StagingFailure;
}
