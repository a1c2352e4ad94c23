import { areaOf, type NotChecked } from '@plugproof/core';
import type { Facts } from '../facts.ts';
import type { Rule } from '../rule.ts';

/** Lists each rule that could not run, so that its silence is not taken for a pass. `why` says what kept a fact away. */
export const missingFactGaps = (rules: readonly Rule[], why: Partial<Record<keyof Facts, string>>): NotChecked[] =>
  rules.flatMap(({ id, needs }): NotChecked[] => {
    const reason = needs.map((fact) => why[fact]).find((text) => text !== undefined);
    return reason ? [{ code: 'missing-facts', what: id, reason, area: areaOf(id) }] : [];
  });
