import type { Behaviour, UpstreamRequest } from '@plugproof/core';
import { type Act, decoyActs, otherActs } from './acts.ts';
import { dataIn, hasLeak } from './requests.ts';
import { groupBy } from './words.ts';

/** All that happened during one tool's call, one hook, or one stage such as start-up. */
export interface Activity {
  readonly phase: string;
  readonly requests: readonly UpstreamRequest[];
  readonly acts: readonly Act[];
}

/** In the order of the run, but with what a reviewer must see first. */
export function activitiesOf(behaviour: Behaviour): Activity[] {
  const acts = [...decoyActs(behaviour), ...otherActs(behaviour, 400)].flat();
  const events: (UpstreamRequest | Act)[] = [...(behaviour.requests ?? []), ...acts];
  return groupBy(events, ({ phase }) => phase)
    .map((group) => ({
      phase: group[0].phase,
      requests: group.filter((event) => 'method' in event),
      acts: group.filter((event) => 'about' in event),
    }))
    .sort((a, b) => rank(a) - rank(b));
}

function rank({ phase, requests, acts }: Activity): number {
  if (hasLeak(dataIn(requests)) || acts.some(({ tone }) => tone === 'bad')) return 0;
  if (acts.some(({ tone }) => tone === 'warn')) return 1;
  return phase === 'start-up' ? 2 : phase === 'shutdown' ? 4 : 3;
}
