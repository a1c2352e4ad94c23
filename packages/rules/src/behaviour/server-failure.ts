import type { Facts } from '../facts.ts';
import { diagnose } from '../process/diagnose.ts';
import { failedProcess } from '../process/last-words.ts';

/** Why a server's probe ended early, and on which process. Hooks and install scripts have no probe. */
export function serverFailure(facts: Pick<Facts, 'processes'> & Partial<Facts>) {
  const { probe, circumstances } = facts;
  if (!probe || !circumstances) return undefined;
  const run = { ...facts, probe, circumstances };
  const diagnosis = diagnose(run);
  return diagnosis && { diagnosis, process: failedProcess(run) };
}
