import { planWorkloads, type WorkloadOutcome, type WorkloadPlan } from '@plugproof/policy/internal';
import { DEFAULT_LIMITS } from '@plugproof/sandbox-launch';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import type { LaunchSettings } from '../settings.ts';
import { WORKLOAD_KINDS } from '../workloads/index.ts';
import type { Planning } from '../workloads/kind.ts';

export interface PlannedRun {
  readonly plan: WorkloadPlan;
  /** The outcomes of what no plan can hold, such as a server that is not built. */
  readonly skipped: readonly WorkloadOutcome[];
}

/** Works out all that would run. It installs and starts nothing. */
export function planTargets(
  inspected: readonly Inspected[],
  launch: LaunchSettings,
  context: Context,
  scenario?: Planning['scenario'],
): PlannedRun {
  const planning = { launch, context, scenario, targets: inspected.map(({ found }) => found) };
  const found = inspected.flatMap((each) => WORKLOAD_KINDS.flatMap((kind) => kind.request(each, planning)));
  const sandbox = { ...launch.sandbox, limits: { ...DEFAULT_LIMITS, ...launch.sandbox.limits } };
  return {
    plan: planWorkloads(
      found.filter((each) => 'id' in each),
      sandbox,
      launch.policy,
    ),
    skipped: found.filter((each) => 'findings' in each),
  };
}
