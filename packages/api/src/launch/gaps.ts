import { type NotChecked, plural, type ServerReport, truncate } from '@plugproof/core';
import type { ServerPlan } from '@plugproof/policy';

type Gap = Omit<NotChecked, 'target' | 'server'>;

/** What a server's run left unchecked. `servedAt` is where it was probed in place of stdio. */
export function gapsOf(plan: ServerPlan, report: ServerReport, servedAt?: string): NotChecked[] {
  const gaps =
    report.outcome === 'probed' ? [...listGaps(report), ...callGaps(plan, report), ...boundaryGaps(report)] : [];
  if (servedAt) {
    const reason = `it served HTTP at ${servedAt}, and was probed there; if an argument selects stdio, pass it with --arg`;
    gaps.push({ area: 'protocol', what: 'stdio', reason });
  }
  gaps.push(...egressGaps(plan, report));
  return gaps.map((gap) => ({ ...gap, target: plan.target, server: plan.name }));
}

/** Without its tools, most of a server has not been seen. */
function* listGaps({ scorecard = [], tools }: ServerReport): Generator<Gap> {
  const refused = scorecard.find(
    ({ id, status, reason }) => id === 'tools/list' && status === 'not-checked' && reason?.startsWith('got '),
  );
  if (!refused || tools.length > 0) return;
  const reason = `tools/list ${refused.reason}; give it its back end with --allow-host or --env`;
  yield { area: 'protocol', what: 'the tools', reason, required: true };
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

/** A name that was allowed and is blocked all the same would otherwise look like a flag that did nothing. */
function* egressGaps({ network }: ServerPlan, { behaviour }: ServerReport): Generator<Gap> {
  for (const { host, port, allowed } of behaviour?.network ?? []) {
    if (allowed || (!network.includes(`${host}:${port}`) && !(network.includes(host) && [80, 443].includes(port ?? 0))))
      continue;
    yield {
      area: 'behaviour',
      what: `traffic to ${host}:${port}`,
      reason: 'the name is allowed, but leads to a private address; allow that address too, as --allow-host IP:PORT',
    };
  }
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
