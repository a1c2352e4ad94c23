// What the stand-in for the network did with the requests of a step.
import type { Expectation, Provenance } from '@plugproof/core';
import type { UpstreamEvent } from './types.ts';

const MAX_SHOWN = 10;

const needed = (events: readonly UpstreamEvent[]) => events.filter(({ telemetry }) => !telemetry);

/** One refusal of anything but telemetry is enough to leave a result unchecked, whatever else was answered. */
export const upstreamOf = (events: readonly UpstreamEvent[]): Provenance['upstream'] =>
  (['refused', 'canned', 'replayed'] as const).find((kind) => needed(events).some(({ answer }) => answer === kind));

const refusedIn = (events: readonly UpstreamEvent[]) => [
  ...new Set(events.flatMap(({ what, answer }) => (answer === 'refused' ? what : []))),
];

export const whyNotChecked = (events: readonly UpstreamEvent[]): string =>
  `not checked, since the sandbox refused ${refusedIn(needed(events))[0]}; give it a reply with upstream or --replay, or pass --allow-host`;

/** A request that has routes names all the traffic that it expects. */
export const unmatched = (id: string, events: readonly UpstreamEvent[]): Expectation[] =>
  refusedIn(events)
    .slice(0, MAX_SHOWN)
    .map((what) => ({ id, kind: 'upstream', status: 'fail', message: `no upstream route answers ${what}` }));
