import type { RunReport } from '@plugproof/core';
import type { Origin } from '@plugproof/policy';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { withLaunchOf } from '../per-target.ts';
import type { RunContext } from '../run/context.ts';
import type { SessionRecord } from '../run/processes.ts';
import type { Settings } from '../settings.ts';
import type { Callable } from '../workloads/server/calls.ts';
import { loadScenario, runScenario, type Scenario } from '../workloads/server/scenario.ts';

export interface PlannedScenario extends Scenario {
  /** Who chose its calls. */
  readonly from: Origin;
  /** The path of the one target that it is for. `--scenario` is for them all. */
  readonly target?: string;
}

/** The scenario of `--scenario`, or else those that the configuration gives to packages. */
export async function scenariosOf(
  typed: Scenario | undefined,
  inspected: readonly Inspected[],
  { gateOf }: Settings,
  context: Context,
): Promise<PlannedScenario[]> {
  if (typed) return [{ ...typed, from: 'flag' }];
  const scenarios: PlannedScenario[] = [];
  for (const { found } of inspected) {
    const file = found.kind === 'package' ? gateOf?.(found.path).scenario : undefined;
    if (file) scenarios.push({ ...(await loadScenario(file, context)), from: 'file', target: found.path });
  }
  return scenarios;
}

export const isFor = ({ target }: PlannedScenario, path: string): boolean => target === undefined || target === path;

/** Runs each on the servers of its target. `results` is by that target's path, and `sessions` by workload id. */
export async function runScenarios(scenarios: readonly PlannedScenario[], all: Callable, context: RunContext) {
  const results = new Map<string | undefined, RunReport>();
  const sessions = new Map<string, SessionRecord>();
  for (const scenario of scenarios) {
    const { target } = scenario;
    const callable = {
      permits: all.permits.filter(({ workload }) => isFor(scenario, workload.target)),
      skipped: all.skipped.filter((outcome) => isFor(scenario, outcome.target)),
      inspected: all.inspected.filter(({ found }) => isFor(scenario, found.path)),
    };
    const calls = await runScenario(scenario, callable, target === undefined ? context : withLaunchOf(context, target));
    results.set(target, calls.result);
    for (const [id, session] of calls.sessions) sessions.set(id, session);
  }
  return { results, sessions };
}
