import { type NotChecked, type ServerReport, truncate } from '@plugproof/core';
import { allowsEndpoint, plural } from '@plugproof/core/internal';
import { countCalled } from '../process/count-called.ts';

/** What the plan allowed a server. */
export interface Allowed {
  readonly network: readonly string[];
  readonly calls: string | readonly string[];
  /** `all` was asked for where only named tools may be called. */
  readonly callsWithheld: boolean;
  readonly risk: string;
  /** Why no tool was called all the same. */
  readonly uncalled?: string;
}

type Probed = Pick<ServerReport, 'scorecard' | 'tools' | 'calls'>;

/** What the probe of a server left unchecked. `alsoCalled` is the tools that a scenario called. */
export function* probeGaps(allowed: Allowed, entry: Probed, alsoCalled: readonly string[]): Generator<NotChecked> {
  yield* rateLimitGaps(entry);
  yield* listGaps(entry);
  yield* callGaps(allowed, entry, alsoCalled);
}

/** A check that was not made might have failed, so a run that a rate limit cut down is no pass. */
function* rateLimitGaps({ scorecard = [] }: Probed): Generator<NotChecked> {
  const rows = scorecard.filter(({ code }) => code === 'rate-limited');
  const ids = [...new Set(rows.map(({ id }) => id))];
  if (!rows[0]) return;
  const what = `${plural(ids.length, 'check')} (${truncate(ids.join(', '), 90)})`;
  const reason = `${rows[0].reason}; try again later, or raise --timeout`;
  yield { code: 'checks-not-made', area: 'protocol', what, reason, required: true };
}

/** Without its tools, most of a server has not been seen. */
function* listGaps({ scorecard = [], tools }: Probed): Generator<NotChecked> {
  const refused = scorecard.find(({ id, code }) => id === 'tools/list' && code === 'error-reply');
  if (!refused || tools.length > 0) return;
  const reason = `tools/list ${refused.reason}; give it its back end with --allow-host or --env`;
  yield { code: 'tools-not-listed', area: 'protocol', what: 'the tools', reason, required: true };
}

function* callGaps(
  { calls: chosen, callsWithheld, risk, uncalled: excuse }: Allowed,
  { tools, calls = [] }: Probed,
  alsoCalled: readonly string[],
): Generator<NotChecked> {
  const area = 'protocol';
  const isListed = (name: string) => tools.some((tool) => tool.name === name);
  const planned = calls.filter(({ kind }) => kind === 'tool');
  const made = planned.filter(({ code }) => code !== 'not-called');
  for (const name of typeof chosen === 'object' ? chosen.filter((each) => !isListed(each)) : []) {
    yield {
      code: 'no-such-tool',
      area,
      what: `a call to ${name}`,
      reason: 'the server has no such tool',
      required: true,
    };
  }
  const [first, ...more] = made.filter(({ status, name }) => status === 'not-checked' && isListed(name));
  if (first) {
    const what =
      more.length === 0 ? `the result of ${first.name}` : `the results of ${plural(more.length + 1, 'tool')}`;
    const reason = truncate(first.reason ?? 'it gave no result', 90);
    yield {
      code: 'call-not-judged',
      area,
      what,
      reason: more.length === 0 ? reason : `${reason} (${first.name}, for one)`,
    };
  }
  const uncalled = tools.length - countCalled({ tools, calls }, alsoCalled);
  if (uncalled === 0) return;
  const reason =
    chosen === 'read-only'
      ? 'not marked read-only; see --call'
      : risk === 'low'
        ? 'not chosen by --call'
        : 'with network, secrets or no sandbox, only tools named by --call are called';
  const what = `calls to ${plural(uncalled, 'tool')}`;
  const hindrance = planned.findLast(({ code, name }) => code === 'not-called' && isListed(name))?.reason;
  yield {
    code: 'tools-not-called',
    area,
    what,
    reason: excuse ?? hindrance ?? reason,
    required: callsWithheld || undefined,
  };
}

/** A name that was allowed and is blocked all the same would otherwise look like a flag that did nothing. */
export function* trafficGaps(
  { network }: Allowed,
  { behaviour }: Pick<ServerReport, 'behaviour'>,
): Generator<NotChecked> {
  for (const { host, port, allowed } of behaviour?.network ?? []) {
    if (allowed || port === undefined || !allowsEndpoint(network, host, port)) continue;
    const isOpen = port === 80 || port === 443 || network.includes(`${host}:${port}`);
    const reason = isOpen
      ? 'the name is allowed, but leads to a private address; allow that address too, as --allow-host IP:PORT'
      : `the sandbox opens ports 80 and 443 of a host; for this one, pass --allow-host ${host}:${port}`;
    yield { code: 'traffic-blocked', area: 'behaviour', what: `traffic to ${host}:${port}`, reason };
  }
}

/** What the sandbox could not vouch for or see. */
export function* observationGaps({
  sandbox,
  behaviour,
}: Pick<ServerReport, 'sandbox' | 'behaviour'>): Generator<NotChecked> {
  const area = 'behaviour';
  if (!sandbox || !behaviour) {
    yield { code: 'not-observed', area, what: 'behaviour', reason: 'a remote server cannot be observed' };
    return;
  }
  if (!sandbox.verified) {
    const reason = sandbox.backend === 'none' ? 'there was none' : 'plugproof cannot verify a custom boundary';
    yield { code: 'sandbox-unverified', area, what: 'the sandbox', reason };
  }
  const blind = Object.entries(behaviour.channels).filter(([, coverage]) => coverage === 'not-observed');
  if (blind.length > 0) {
    const reason = 'not observed; plugproof doctor shows what each backend can see';
    yield { code: 'not-observed', area, what: blind.map(([name]) => name).join(', '), reason };
  }
  for (const answer of ['canned', 'replayed']) {
    const hosts = new Set(behaviour.requests?.filter((request) => request.answer === answer).map(({ host }) => host));
    const what = `the real API of ${truncate([...hosts].join(', '), 90)}`;
    if (hosts.size > 0) yield { code: 'upstream-simulated', area, what, reason: `its replies were ${answer}` };
  }
  if (behaviour.truncated) {
    const reason = 'it did more than can be recorded, so the record was cut short';
    yield { code: 'record-cut-short', area, what: 'the rest of its behaviour', reason, required: true };
  }
}
