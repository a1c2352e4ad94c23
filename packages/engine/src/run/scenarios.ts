import type { RunReport } from '@plugproof/core';
import { withLaunchOf } from '../per-target.ts';
import { isFor, type PlannedScenario } from '../plan/scenarios.ts';
import type { Callable } from '../workloads/server/calls.ts';
import { runScenario } from '../workloads/server/scenario.ts';
import type { RunContext } from './context.ts';
import type { SessionRecord } from './processes.ts';

/** Runs each scenario on the servers of its target. `results` is by that target's path, and `sessions` by workload id. */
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
