import { areaOf, PlugproofError, type Report, type Verdict } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { LockedServer, Workload, WorkloadRequest } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { planWith } from '../plan/plan.ts';
import { secretValues } from '../run/context.ts';
import type { ProbeResult } from '../workloads/server/probe.ts';
import { type LockedLaunch, lockLaunch } from './entry.ts';
import { type Gated, gateOne, type Subject } from './gate-one.ts';
import { isRelocated, relocations } from './relocate.ts';
import { hasGrants, isolated, lockableRequest, withFindings } from './request.ts';
import { requireNoSecrets } from './secrets.ts';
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
  const asked = lockableRequest(inspected, { launch: settings.launch, context, targets: [inspected.found] });
  // What cannot be locked is refused before anything is installed.
  for (const workload of planWith([asked], settings.launch).workloads) checkLockable(workload, subject, context);

  const { request, first } =
    asked.launch.kind === 'remote' ? { request: asked, first: undefined } : await gateIsolated(asked, subject, context);
  const last = first && settlesIt(first, request) ? first : await gateAsServed(request, first, subject, context);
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
  requireNoSecrets(lockLaunch(workload, place, launch));
  const secrets = secretValues(workload.secrets, { launch, env });
  const unset = workload.secrets.find((name) => !secrets[name]);
  if (unset) throw usage(`the variable ${unset} is not set in your environment, or is empty`);
}

const ranAsServed = (request: WorkloadRequest, { assumed, servedAt, placeholders }: ProbeResult): boolean =>
  !hasGrants(request) && !assumed?.flags.length && !servedAt && placeholders.length === 0;

/** Gives the request too, since it may have gained a variable that moves the server's data to its home. */
async function gateIsolated(asked: WorkloadRequest, subject: Subject, context: Context) {
  const gate = (request: WorkloadRequest) =>
    gateOne(isolated(request), (result) => ranAsServed(request, result), subject, context);
  const first = await gate(asked);
  // A server may die of that write, but any other fault is final.
  const isFaulty = faultsOf(first).some(({ rule }) => rule !== 'behaviour/read-only-package');
  for (const request of isFaulty ? [] : relocations(asked, first, subject.inspected)) {
    const again = await gate(request);
    if (isRelocated(again)) return { request, first: again };
  }
  return { request: asked, first };
}

async function gateAsServed(request: WorkloadRequest, first: Gated | undefined, subject: Subject, context: Context) {
  const { settings } = subject;
  const exactly = { ...subject, settings: { ...settings, launch: { ...settings.launch, guess: false } } };
  const found = first?.result?.observation.connected ? withFindings(request, first.result) : request;
  const gated = await gateOne(found, () => true, exactly, context);
  if (!gated.locked || !first?.digest || first.digest === gated.digest) return gated;
  throw new PlugproofError('unavailable', 'the package or a dependency changed between its two gates', {
    hint: 'Try again.',
  });
}

const faultsOf = ({ report: { findings, failOn } }: Gated) =>
  findings.filter(({ severity }) => severity === 'error' || severity === failOn);

/** Whether a second gate would tell nothing more, or must not be given the grants. */
function settlesIt(first: Gated, request: WorkloadRequest): boolean {
  const { report, result } = first;
  if (!result || report.verdict === 'refused' || ranAsServed(request, result)) return true;
  if (report.notChecked.some(({ code }) => code === 'record-cut-short')) return true;
  // A server that never answered may only lack its grants. Any other fault stands.
  if (faultsOf(first).some(({ rule }) => result.observation.connected || areaOf(rule) !== 'protocol')) return true;
  const isGiven = (name: string) => request.secrets.some(({ value }) => value === name) || name in request.values;
  return request.variables.some(
    ({ name, required, default: fallback }) => required && fallback === undefined && !isGiven(name),
  );
}
