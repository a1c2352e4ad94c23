import type { RuleId, RuleInfo } from '@plugproof/core';
import type { Hit } from './rule.ts';

/** What only the author can mend, and does a user no harm. */
const HOUSEKEEPING: readonly RuleId[] = ['metadata/server-version'];

/** A hit as it reads to someone who is reviewing another's release. */
export const forReviewer = ({ id }: RuleInfo, hit: Hit): Hit =>
  HOUSEKEEPING.includes(id) ? { ...hit, severity: 'note' } : hit;
