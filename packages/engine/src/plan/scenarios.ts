import type { Origin } from '@plugproof/policy';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import type { Settings } from '../settings.ts';
import { loadScenario, type Scenario } from '../workloads/server/scenario.ts';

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
