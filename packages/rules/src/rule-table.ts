import type { Area, Severity } from '@plugproof/core';
import type { Facts } from './facts.ts';
import { defineRule, type Hit, type Rule } from './rule.ts';

/** The texts of some rules, each under the part of its id that follows the area. */
export type RuleTable<Name extends string = string> = Readonly<
  Record<Name, readonly [severity: Severity, summary: string, why: string, fix: string]>
>;

/** For rules that differ only in their text, because another package has already found the faults. */
export const rulesFromTable = <Need extends keyof Facts>(
  area: Area,
  table: RuleTable,
  needs: readonly Need[],
  check: (name: string, facts: Pick<Facts, Need>) => Iterable<Hit>,
): readonly Rule[] =>
  Object.entries(table).map(([name, [severity, summary, why, fix]]) =>
    defineRule({ id: `${area}/${name}`, severity, summary, why, fix, needs, check: (facts) => check(name, facts) }),
  );
