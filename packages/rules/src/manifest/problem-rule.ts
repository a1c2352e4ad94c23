import type { RuleInfo, Severity } from '@plugproof/core';
import type { Problem } from '@plugproof/manifest-schema';
import { defineRule, type Hit, type Rule } from '../rule.ts';

const SEVERITY: Readonly<Record<Problem['effect'], Severity>> = {
  reject: 'error',
  skip: 'error',
  objection: 'warning',
  advice: 'note',
};

/** The rule `manifest/KIND`, which reports the readers' problems of that kind. What the host does sets the severity. */
export function problemRule(info: RuleInfo & { readonly id: `manifest/${string}` }): Rule {
  const kind = info.id.slice('manifest/'.length);
  return defineRule({
    ...info,
    needs: ['target'],
    check: ({ target }) => target.problems.filter((problem) => problem.kind === kind).map(toHit),
  });
}

const toHit = ({ effect, at, message, fix, hosts, server }: Problem): Hit => ({
  message,
  at,
  fix,
  hosts,
  server,
  severity: SEVERITY[effect],
  effect: effect === 'reject' || effect === 'skip' ? effect : undefined,
});
