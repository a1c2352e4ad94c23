import {
  planWorkloads,
  strictest,
  type WorkloadOutcome,
  type WorkloadPlan,
  type WorkloadRequest,
} from '@plugproof/policy/internal';
import { DEFAULT_LIMITS } from '@plugproof/sandbox-launch';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { forTarget } from '../per-target.ts';
import type { LaunchSettings } from '../settings.ts';
import { WORKLOAD_KINDS } from '../workloads/index.ts';
import { isFor, type PlannedScenario } from './scenarios.ts';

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
  scenarios: readonly PlannedScenario[] = [],
): PlannedRun {
  const targets = inspected.map(({ found }) => found);
  const parts = inspected.map((each) => {
    const { path } = each.found;
    const scenario = scenarios.find((one) => isFor(one, path));
    const own = forTarget(launch, path);
    const planning = { launch: own, context, targets, scenario: scenario?.request, scenarioFrom: scenario?.from };
    const found = WORKLOAD_KINDS.flatMap((kind) => kind.request(each, planning));
    const requests = found.filter((one) => 'id' in one);
    return { ...planWith(requests, own), skipped: found.filter((one) => 'findings' in one) };
  });
  const workloads = parts.flatMap((part) => part.workloads);
  return {
    plan: { ...planWith([], launch), decision: strictest(workloads), workloads },
    skipped: parts.flatMap((part) => part.skipped),
  };
}

export const planWith = (requests: readonly WorkloadRequest[], { sandbox, policy }: LaunchSettings): WorkloadPlan =>
  planWorkloads(requests, { ...sandbox, limits: { ...DEFAULT_LIMITS, ...sandbox.limits } }, policy);
