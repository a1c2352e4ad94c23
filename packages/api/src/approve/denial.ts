import { PlugproofError } from '@plugproof/core';
import { namesOfLocked } from '@plugproof/engine/internal';
import { findDenial, type LockedServer } from '@plugproof/policy/internal';
import type { LoadedConfig } from '../settings/config.ts';

/** Throws `refused` for a locked server that `policy.deny` names, which no approval can start. */
export function requireNotDenied(name: string, server: LockedServer, { value, source }: LoadedConfig): void {
  const denial = findDenial(value.policy?.deny, [name, ...namesOfLocked(server)]);
  if (denial) throw new PlugproofError('refused', `policy.deny in ${source?.file} has "${denial.glob}"`);
}
