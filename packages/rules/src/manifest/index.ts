import type { Severity } from '@plugproof/core';
import type { Problem, ProblemKind, Target } from '@plugproof/manifest-schema';
import { andMore, firstFew } from '../more.ts';
import type { Hit } from '../rule.ts';
import { type RuleTable, rulesFromTable } from '../rule-table.ts';
import { isAddressed, isForContributors } from './addressed.ts';
import { fieldTexts } from './fields.ts';
import { foldLists } from './fold.ts';
import { partTexts } from './parts.ts';
import { syntaxTexts } from './syntax.ts';

const SEVERITY: Readonly<Record<Problem['effect'], Severity>> = {
  reject: 'error',
  skip: 'error',
  objection: 'warning',
  advice: 'note',
};

function toHit(target: Target, [first, ...others]: readonly [Problem, ...Problem[]]): Hit {
  const { effect, at, message, fix, hosts, server, missing } = first;
  const drops = effect === 'reject' || effect === 'skip';
  const lines = others.map((other) => other.message);
  return {
    message: message + andMore(others, 'item'),
    at,
    fix,
    hosts,
    server,
    also: others.map((other) => other.at),
    detail: firstFew([...new Set(lines)].filter((line) => line !== message)),
    // A baseline that knows some missing files must not cover one more.
    key: missing !== undefined && others.length > 0 ? [message, ...lines].join('\n') : undefined,
    severity: drops && (!isAddressed(target, hosts) || isForContributors(target)) ? 'warning' : SEVERITY[effect],
    effect: drops ? effect : undefined,
  };
}

/** The rule `manifest/KIND` reports the readers' problems of that kind. What the host does sets the severity. */
export const manifestRules = rulesFromTable(
  'manifest',
  { ...syntaxTexts, ...fieldTexts, ...partTexts } satisfies RuleTable<ProblemKind>,
  ['target'],
  (kind, { target }) =>
    foldLists(target.problems.filter((problem) => problem.kind === kind)).map((group) => toHit(target, group)),
);
