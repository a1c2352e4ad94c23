import type { Outcome } from '@plugproof/sandbox-launch';

/** What is known of how a server is meant to be started. A part of `Circumstances`. */
export interface StartCircumstances {
  /** Its package asks for a Node that this machine lacks. */
  readonly unmetNode?: { readonly wanted: string; readonly running: string };
  /** The machine had far more work than cores, so times say little. */
  readonly busy?: boolean;
  /** An argument has a made-up value. */
  readonly madeUpArguments?: boolean;
  /** A host takes its arguments from a manifest, so its users cannot add one. */
  readonly fixedArguments?: boolean;
  /** The flags that its documentation suggests, when no guess was allowed. */
  readonly untried?: { readonly flags: readonly string[]; readonly from: string };
  /** What it wrote to stdout instead of answering, as it was written. */
  readonly printed?: string;
}

type Ending = Pick<Outcome, 'exit' | 'stderr'>;

/** How a server that works ended in other situations that hosts bring about. Each is present only if it died. */
export interface Mishaps {
  /** While another copy was listening on these ports. */
  readonly secondCopy?: Ending & { readonly ports: readonly number[] };
  /** In a working folder that is read-only. `path` is what it wrote in a writable one. */
  readonly readOnlyFolder?: Ending & { readonly path: string };
  /** After its input was closed. */
  readonly shutdown?: Ending;
}
