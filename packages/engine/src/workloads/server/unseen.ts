import type { NotChecked } from '@plugproof/core';
import type { ProcessExit } from '../../run/processes.ts';

/** Without this gap, a record with no requests would read as if the tools had sent none. */
export function unseenRequests(exits: readonly (ProcessExit | undefined)[]): NotChecked[] {
  if (!exits.some((exit) => exit?.withoutStandIn)) return [];
  const reason =
    'it starts only with no stand-in for the network; give its start-up requests a reply with upstream or --replay';
  return [{ code: 'not-observed', area: 'behaviour', what: 'what its tools send', reason }];
}
