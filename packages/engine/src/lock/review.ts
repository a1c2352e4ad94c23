import { isDeepStrictEqual } from 'node:util';
import { areaOf, PlugproofError, type Report, type Verdict } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { LockedServer, Workload } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { planWith } from '../plan/plan.ts';
import { secretValues } from '../run/context.ts';
import type { ProbeResult } from '../workloads/server/probe.ts';
import { type LockedLaunch, lockLaunch } from './entry.ts';
import { type Gated, gateOne, type Subject } from './gate-one.ts';
import { hasGrants, isolated, lockableRequest, withFindings } from './request.ts';
import { type Suggestions, suggestionsOf } from './suggestions.ts';

export interface Review {
  readonly verdict: Verdict;
  /** The gate with no grants, in which every tool is called, and then the one as it will be served. They may be one. */
  readonly reports: readonly Report[];
  readonly suggestions: Suggestions;
  /** Present on a pass. */
  readonly locked?: LockedLaunch & Pick<LockedServer, 'definitions' | 'code'>;
}

/**
 * Gates a server for the lock. With a grant, a gate may call no tool, and would pass code that it never ran. So the
 * server is first gated with none, and gets its grants only if that finds no fault.
 */
export async function reviewServer(subject: Subject, context: Context): Promise<Review> {
  const { inspected, settings, place } = subject;
  const request = lockableRequest(inspected, { launch: settings.launch, context, targets: [inspected.found] });
  // What cannot be locked is refused before anything is installed.
  for (const workload of planWith([request], settings.launch).workloads) checkLockable(workload, subject, context);

  const isAsServed = (result: ProbeResult) =>
    !hasGrants(request) && !result.assumed?.flags.length && !result.servedAt && result.placeholders.length === 0;
  const first =
    request.launch.kind === 'remote' ? undefined : await gateOne(isolated(request), isAsServed, subject, context);
  const lacksValue = first?.result?.placeholders.some((name) => !request.secrets.some(({ value }) => value === name));
  const isDecided =
    first && (forbidsGrants(first) || lacksValue || (first.result ? isAsServed(first.result) : !hasGrants(request)));
  const asServed = first?.result?.observation.connected ? withFindings(request, first.result) : request;
  const exactly = { ...subject, settings: { ...settings, launch: { ...settings.launch, guess: false } } };
  const last = first && isDecided ? first : await gateOne(asServed, () => true, exactly, context);
  if (last.locked && first?.digest && !isDeepStrictEqual(first.digest, last.digest))
    throw new PlugproofError('unavailable', 'the package or a dependency changed between its two gates', {
      hint: 'Try again.',
    });

  const gates = [...new Set([first ?? last, last])];
  const locked = last.locked && { ...lockLaunch(last.workload, place, settings.launch), ...last.locked };
  const { verdict } = last.report;
  return {
    // A gate may pass with a made-up value for a required variable, or by a waiver, and leave nothing to lock.
    verdict: verdict === 'pass' && !locked ? 'incomplete' : verdict,
    reports: gates.map(({ report }) => report),
    suggestions: suggestionsOf(gates, last.workload),
    locked,
  };
}

function checkLockable(workload: Workload, { place, settings: { launch } }: Subject, { env }: Context): void {
  lockLaunch(workload, place, launch);
  const secrets = secretValues(workload.secrets, { launch, env });
  const [unset] = workload.secrets.filter((name) => !secrets[name]);
  if (unset) throw usage(`the variable ${unset} is not set in your environment, or is empty`);
}

/** A server that never answered may only lack its grants. Any other fault stands, and so does a run that was not fully seen. */
function forbidsGrants({ report, result }: Gated): boolean {
  if (report.verdict === 'pass') return false;
  if (report.verdict === 'refused') return true;
  const { findings, notChecked, failOn } = report;
  const faults = findings.filter(({ severity }) => severity === 'error' || severity === failOn);
  if (faults.some(({ rule }) => result?.observation.connected || areaOf(rule) !== 'protocol')) return true;
  return !result || notChecked.some(({ code }) => code === 'record-cut-short');
}
