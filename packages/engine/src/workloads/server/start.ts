import { spell } from '@plugproof/core/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { Runnable } from '../../run/processes.ts';
import { AS_DECLARED, assumedBy } from './guess/guess.ts';
import { usualRecipe } from './guess/moves.ts';
import { diedInCall, type Tried } from './guess/outcome.ts';
import { roomFor } from './guess/room.ts';
import { Search } from './guess/search.ts';
import { type Subject, Try } from './guess/try.ts';
import { findMishaps } from './mishaps.ts';
import { chooseNode } from './node.ts';
import { inPluginCache } from './plugin-cache.ts';
import type { ProbeResult } from './probe.ts';
import { withWritableTree } from './writable-tree.ts';

/** Gets a server started as its users would, probes it, and stops it. */
export const startServer = (runnable: Runnable, inspected: Inspected, context: RunContext): Promise<ProbeResult> =>
  withWritableTree(runnable, (each) => searchAndProbe(each, inspected, context));

async function searchAndProbe(runnable: Runnable, inspected: Inspected, given: RunContext): Promise<ProbeResult> {
  const { name, target } = runnable.permit.workload;
  given.progress({ type: 'step', target, server: name, message: 'probing' });
  const { context, chosen: node, unmetNode } = await chooseNode(runnable.installed, given);
  const subject = { runnable: inPluginCache(runnable, inspected.target), inspected, context, unmetNode };
  const search = new Search(subject);
  const { chosen, others } = await search.run();
  const { guess, started } = chosen;
  const result = diedInCall(chosen) ? await probeWithoutCalls(chosen, subject) : chosen.result;
  const { connected, failure, transport } = result.observation;
  const assumed = assumedBy(guess);
  return {
    ...result,
    // What it did in a try that failed counts too.
    exits: [...result.exits, ...others.flatMap((other) => other.result.exits)],
    assumed: node ? { env: [], args: [], from: 'engines in package.json', flags: [], ...assumed, node } : assumed,
    untried: !connected && !search.mayGuess && result.exits.length > 0 ? documentedFlags(subject) : undefined,
    servedAt: guess.serves && spell(guess.serves.url),
    mishaps: connected && !failure && transport === 'stdio' ? await findMishaps(started, result, context) : undefined,
  };
}

/** A made-up key killed it in a call, which must not keep the rest of it from being checked. */
async function probeWithoutCalls({ guess, started, result }: Tried, subject: Subject): Promise<ProbeResult> {
  const again = (await new Try(guess, started, subject, 'none').ended)?.result;
  const call = result.observation.failure?.phase.replace(':', ' ');
  const uncalled = `with made-up values it did not get through the ${call}; give real ones with --env`;
  return again ? { ...again, uncalled, exits: [...again.exits, ...result.exits] } : result;
}

function documentedFlags(subject: Subject): ProbeResult['untried'] {
  const [usual] = usualRecipe({ base: AS_DECLARED, room: roomFor(subject) });
  return usual && assumedBy(usual);
}
