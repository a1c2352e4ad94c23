import type { StagingFailure } from '@plugproof/artifact';
import type { Origin } from '@plugproof/policy';
import type { Workload, WorkloadOutcome, WorkloadRequest } from '@plugproof/policy/internal';
import type { Request } from '@plugproof/runner';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { RunContext } from '../run/context.ts';
import type { Runnable, SessionRecord } from '../run/processes.ts';
import type { LaunchSettings } from '../settings.ts';

export interface Planning {
  readonly launch: LaunchSettings;
  readonly context: Context;
  /** Every target of the run, since one may be the package that another starts. */
  readonly targets: readonly ResolvedTarget[];
  readonly scenario?: Request;
  /** Who chose the scenario. */
  readonly scenarioFrom?: Origin;
}

/** How far a workload got. */
export type Attempt<Result> =
  | { readonly status: 'driven'; readonly result: Result }
  /** `refused`: by policy. Otherwise this machine could not run it. */
  | { readonly status: 'not-started'; readonly reason: string; readonly refused?: boolean }
  /** Its users could not install it either. */
  | Extract<StagingFailure, { status: 'broken' }>;

export interface Judging {
  readonly workload: Workload;
  readonly inspected: Inspected;
  /** What the same workload did during a scenario. */
  readonly session?: SessionRecord;
}

/** One kind of thing that executes. Planning, approval, installing, the sandbox and the verdict are common to all. */
export type WorkloadKind<Result = unknown> = KindBase<Result> & (DrivenAlone<Result> | DrivenInGroups<Result>);

interface KindBase<Result> {
  readonly name: string;
  /** A request for each thing of this kind that can be run, and an outcome for each that cannot. */
  request(inspected: Inspected, planning: Planning): (WorkloadRequest | WorkloadOutcome)[];
  /** Turns what was seen into findings and gaps. */
  judge(attempt: Attempt<Result>, judging: Judging, context: RunContext): Promise<WorkloadOutcome>;
}

interface DrivenAlone<Result> {
  /** Starts it with `Processes`, uses it and stops it. Throws `unavailable` when this machine cannot. */
  drive(runnable: Runnable, inspected: Inspected, context: RunContext): Promise<Result>;
}

interface DrivenInGroups<Result> {
  /** A target's workloads for which this gives one key are driven together. They must have the same installs and grants. */
  groupOf(workload: Workload): string;
  /** As `drive`, with one result for each runnable. They come in the plan's order. */
  driveGroup(runnables: readonly Runnable[], inspected: Inspected, context: RunContext): Promise<Result[]>;
}
