import { areaOf, type NotChecked } from '@plugproof/core';
import type { Facts } from '../facts.ts';
import type { Rule } from '../rule.ts';

/** Lists each rule that could not run, so that its silence is not taken for a pass. `why` says what kept a fact away. */
export function missingFactGaps(rules: readonly Rule[], why: Partial<Record<keyof Facts, string>>): NotChecked[] {
  const isMissing = (fact: keyof Facts) => why[fact] !== undefined;
  const gaps: NotChecked[] = [];
  for (const { id, needs } of rules) {
    const fact = needs.find(isMissing);
    const reason = fact && why[fact];
    if (reason) gaps.push({ code: 'missing-facts', what: id, reason, area: areaOf(id) });
  }
  return gaps;
}
