import type { Finding } from '@plugproof/core';
import { applyWaivers, lapsedWaivers, type WaiverResult, type WaiverSettings, waiverSet } from './waivers.ts';

export type Leniency = WaiverSettings;
export type Sifted = WaiverResult;

export interface Sieve {
  /** Sets aside the findings that do not count. */
  sift(findings: readonly Finding[]): Sifted;
  /** Indexes of the waivers that have expired, and of the others that `sift` has not used so far. */
  lapsed(): { readonly expired: readonly number[]; readonly unused: readonly number[] };
}

/** Applies severities, ignored paths, waivers and a baseline, and remembers which waivers it has used. */
export function createSieve(settings: Leniency): Sieve {
  const set = waiverSet(settings);
  const results: WaiverResult[] = [];
  return {
    sift(findings) {
      const result = applyWaivers(set, findings);
      results.push(result);
      return result;
    },
    lapsed: () =>
      lapsedWaivers(
        set,
        results.flatMap(({ waived }) => waived),
      ),
  };
}
