import { type NotChecked, plural, type ServerReport, truncate } from '@plugproof/core';
import type { ServerPlan } from '@plugproof/policy';

type Gap = Omit<NotChecked, 'target' | 'server'>;

/** What a server's run left unchecked. */
export function gapsOf(plan: ServerPlan, report: ServerReport): NotChecked[] {
  const gaps = report.outcome === 'probed' ? [...callGaps(plan, report), ...boundaryGaps(report)] : [];
  return gaps.map((gap) => ({ ...gap, target: plan.target, server: plan.name }));
}

function* callGaps(
  { calls: policy, callsWithheld, risk }: ServerPlan,
  { tools, calls = [] }: ServerReport,
): Generator<Gap> {
  const area = 'protocol';
  const made = calls.filter(({ kind }) => kind === 'tool');
  const named = typeof policy === 'object' ? policy : [];
  for (const name of named.filter((wanted) => !tools.some((tool) => tool.name === wanted))) {
    yield { area, what: `a call to ${name}`, reason: 'the server has no such tool', required: true };
  }
  const unjudged = made.filter(
    ({ status, name }) => status === 'not-checked' && tools.some((tool) => tool.name === name),
  );
  const [first] = unjudged;
  if (first) {
    const what =
      unjudged.length === 1 ? `the result of ${first.name}` : `the results of ${plural(unjudged.length, 'tool')}`;
    const reason = truncate(first.reason ?? 'it gave no result', 90);
    yield { area, what, reason: unjudged.length === 1 ? reason : `${reason} (${first.name}, for one)` };
  }
  const uncalled = tools.filter((tool) => !made.some(({ name }) => name === tool.name)).length;
  if (uncalled === 0) return;
  const reason =
    policy === 'read-only'
      ? 'not marked read-only; see --call'
      : risk === 'low'
        ? 'not chosen by --call'
        : 'with network, secrets or no sandbox, only tools named by --call are called';
  yield { area, what: `calls to ${plural(uncalled, 'tool')}`, reason, required: callsWithheld || undefined };
}

function* boundaryGaps({ sandbox, behaviour }: ServerReport): Generator<Gap> {
  const area = 'behaviour';
  if (!sandbox || !behaviour) {
    yield { area, what: 'behaviour', reason: 'a remote server cannot be observed' };
    return;
  }
  if (!sandbox.verified) {
    yield {
      area,
      what: 'the sandbox',
      reason: sandbox.backend === 'none' ? 'there was none' : 'plugproof cannot verify a custom boundary',
    };
  }
  const blind = Object.entries(behaviour.channels).filter(([, coverage]) => coverage === 'not-observed');
  if (blind.length > 0) {
    yield {
      area,
      what: blind.map(([name]) => name).join(', '),
      reason: 'not observed; plugproof doctor shows what each backend can see',
    };
  }
}
