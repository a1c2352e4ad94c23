import type { Severity } from '@plugproof/core';
import type { Problem, ProblemKind } from '@plugproof/manifest-schema';
import type { Hit } from '../rule.ts';
import { type RuleTable, rulesFromTable } from '../rule-table.ts';
import { fieldTexts } from './fields.ts';
import { partTexts } from './parts.ts';
import { syntaxTexts } from './syntax.ts';

const SEVERITY: Readonly<Record<Problem['effect'], Severity>> = {
  reject: 'error',
  skip: 'error',
  objection: 'warning',
  advice: 'note',
};

const toHit = ({ effect, at, message, fix, hosts, server }: Problem): Hit => ({
  message,
  at,
  fix,
  hosts,
  server,
  severity: SEVERITY[effect],
  effect: effect === 'reject' || effect === 'skip' ? effect : undefined,
});

/** The rule `manifest/KIND` reports the readers' problems of that kind. What the host does sets the severity. */
export const manifestRules = rulesFromTable(
  'manifest',
  { ...syntaxTexts, ...fieldTexts, ...partTexts } satisfies RuleTable<ProblemKind>,
  ['target'],
  (kind, { target }) => target.problems.filter((problem) => problem.kind === kind).map(toHit),
);
