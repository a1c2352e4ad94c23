import { spell } from '@plugproof/core/internal';
import { allowsGuesses } from '@plugproof/policy/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { Runnable } from '../../run/processes.ts';
import { assumedBy } from './guess/guess.ts';
import { Search } from './guess/search.ts';
import { findMishaps } from './mishaps.ts';
import { chooseNode } from './node.ts';
import type { ProbeResult } from './probe.ts';

/** Gets a server started as its users would, probes it, and stops it. */
export async function startServer(runnable: Runnable, inspected: Inspected, given: RunContext): Promise<ProbeResult> {
  const { name, target } = runnable.permit.workload;
  given.progress({ type: 'step', target, server: name, message: 'probing' });
  const { context, chosen, unmetNode } = await chooseNode(runnable.installed, given);
  const mayGuess = context.launch.guess && allowsGuesses(runnable.permit);
  const { guess, started, result } = await new Search({ runnable, inspected, context, mayGuess, unmetNode }).run();
  const { connected, failure, transport } = result.observation;
  const assumed = assumedBy(guess);
  return {
    ...result,
    assumed: chosen
      ? { env: [], args: [], from: 'engines in package.json', flags: [], ...assumed, node: chosen }
      : assumed,
    servedAt: guess.serves && spell(guess.serves.url),
    mishaps: connected && !failure && transport === 'stdio' ? await findMishaps(started, result, context) : undefined,
  };
}
