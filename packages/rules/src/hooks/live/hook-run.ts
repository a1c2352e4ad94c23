import type { Behaviour, HostId } from '@plugproof/core';
import type { Hook, Target } from '@plugproof/manifest-schema';
import type { HookAnswer, HookReading, ToolSample } from '@plugproof/manifest-schema/internal';

/** One time that a hook was given an event. Folders are spelt as `PLACES`. */
export interface Firing extends HookAnswer {
  /**
   * `dangerous`: a tool call that a guard would stop. `repeated`: a stop that the hook has already blocked.
   * `impossible`: what its matcher asks for, though the host never sends that.
   */
  readonly trial: 'ordinary' | 'dangerous' | 'repeated' | 'impossible';
  readonly tool?: Pick<ToolSample, 'name' | 'does' | 'madeUp'>;
  /** `timed-out`: it would on any machine. `unfinished`: we stopped waiting first. `lost`: the sandbox ended. */
  readonly ending: 'exited' | 'timed-out' | 'unfinished' | 'lost';
  readonly signal?: string;
  readonly milliseconds: number;
  readonly reading: HookReading;
}

/** One hook, as one host ran it. */
export interface HookRun {
  readonly hook: Hook;
  readonly host: HostId;
  readonly firings: readonly Firing[];
  readonly timeoutMs?: number;
  /** The host does not wait for it. */
  readonly background?: boolean;
  /** The plugin's options that got a made-up value. */
  readonly madeUp: readonly string[];
  /** What was to prepare things for it, an install or a hook at the session's start, could not do so here. */
  readonly unprepared?: Lack;
  /** What it said when it failed under a path with a space. `firings` are then those under a plain path. */
  readonly withSpace?: readonly string[];
}

export interface RunFacts {
  readonly target: Target;
  readonly hookRun: HookRun;
  readonly behaviour?: Behaviour;
}

/** What the sandbox lacks, for a hook that may well work for its users. */
export interface Lack {
  readonly code: 'needs-program' | 'needs-network' | 'needs-configuration' | 'hooks-not-run';
  readonly reason: string;
  readonly program?: string;
}
