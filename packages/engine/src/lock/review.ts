import { areaOf, PlugproofError, type Report, type Verdict } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { LockedServer, Workload, WorkloadRequest } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { planWith } from '../plan/plan.ts';
import type { ProbeResult } from '../workloads/server/probe.ts';
import { isTypedHeader, type LockedLaunch, lockLaunch } from './entry.ts';
import { type Gated, gateOne, type Subject } from './gate-one.ts';
import { isRelocated, relocations, withEarlierRelocation } from './relocate.ts';
import { hasGrants, isolated, lockableRequest, withGuessedStart } from './request.ts';
import { requireNoSecrets } from './secrets.ts';
import { type Suggestions, suggestionsOf } from './suggestions.ts';

export interface Review {
  readonly verdict: Verdict;
  /** The gate with no grants, in which every tool is called, and then the one as it will be served. They may be one. */
  readonly reports: readonly Report[];
  readonly suggestions: Suggestions;
  /** Present on a pass. In a preview, `definitions` are those of the first gate, or are missing if it did not start there. */
  readonly locked?: LockedLaunch & Pick<LockedServer, 'code'> & Partial<Pick<LockedServer, 'definitions'>>;
  /** The server has not been started with its grants. */
  readonly isPreview?: true;
}

export interface Reviewing extends Subject {
  /** The only variables that it may be given: those that the user named. */
  readonly secrets: readonly string[];
  /** The entry that it is an update of. */
  readonly earlier?: LockedServer;
  /** Sees the preview, and gives false to stop there. */
  beforeGrants?(preview: Review): Promise<boolean>;
}

/**
 * Gates a server for the lock. With a grant, a gate may call no tool, and would pass code that it never ran. So the
 * server is first gated with none, and gets its grants only if that finds no fault.
 */
export async function reviewServer(subject: Reviewing, context: Context): Promise<Review> {
  const { inspected, settings, beforeGrants } = subject;
  const planning = { launch: settings.launch, context, targets: [inspected.found] };
  const asked = withEarlierRelocation(lockableRequest(inspected, planning), subject.earlier);
  requireLockable(asked, subject, context);
  if (asked.launch.kind === 'remote')
    return reviewOf([await gateAsServed(asked, undefined, subject, context)], asked, subject);

  const { request, first } = await gateIsolated(asked, subject, context);
  if (first.result && ranAsServed(request, first.result)) return reviewOf([first], request, subject);
  if (!mayGoOn(first, request)) return reviewOf([{ ...first, definitions: undefined }], request, subject);
  const served = first.result?.observation.connected ? withGuessedStart(request, first.result) : request;
  if (beforeGrants && hasGrants(served)) {
    const locked = { ...launchOf(served, subject), code: first.code, definitions: first.definitions };
    const preview = { ...reviewOf([first], served, subject), locked, isPreview: true } as const;
    if (!(await beforeGrants(preview))) return preview;
  }
  return reviewOf([first, await gateAsServed(served, first, subject, context)], served, subject);
}

function reviewOf(
  gates: readonly [Gated] | readonly [Gated, Gated],
  request: WorkloadRequest,
  subject: Subject,
): Review {
  const { report, definitions, code } = gates[1] ?? gates[0];
  return {
    // A gate may pass with a made-up value for a required variable, or by a waiver, and leave nothing to lock.
    verdict: report.verdict === 'pass' && !definitions ? 'incomplete' : report.verdict,
    reports: gates.map((gate) => gate.report),
    suggestions: suggestionsOf(gates, workloadOf(request, subject)),
    locked: definitions && { ...launchOf(request, subject), definitions, code },
  };
}

function workloadOf(request: WorkloadRequest, { settings }: Subject): Workload {
  const [workload] = planWith([request], settings.launch).workloads;
  if (!workload) throw new Error('the plan lost its server');
  return workload;
}

const launchOf = (request: WorkloadRequest, subject: Subject): LockedLaunch =>
  lockLaunch(workloadOf(request, subject), subject.place, subject.settings.launch);

/** What cannot be locked is refused before anything is installed. */
function requireLockable(request: WorkloadRequest, subject: Reviewing, { env }: Context): void {
  const names = request.secrets.map(({ value }) => value).filter((name) => !isTypedHeader(name));
  const untyped = names.find((name) => !subject.secrets.includes(name));
  if (untyped)
    throw new PlugproofError('refused', `a file asks for the secret ${untyped}`, {
      hint: `To grant it, add --env ${untyped}`,
    });
  requireNoSecrets(launchOf(request, subject));
  const unset = names.find((name) => !env[name]);
  if (unset) throw usage(`the variable ${unset} is not set in your environment, or is empty`);
}

const ranAsServed = (request: WorkloadRequest, { assumed, servedAt, placeholders }: ProbeResult): boolean =>
  !hasGrants(request) && !assumed?.flags.length && !servedAt && placeholders.length === 0;

/** Gives the request too, since it may have gained a variable that moves the server's data to its home. */
async function gateIsolated(asked: WorkloadRequest, subject: Reviewing, context: Context) {
  const isPreviewed = subject.beforeGrants !== undefined && hasGrants(asked);
  const gate = (request: WorkloadRequest) => {
    const wantsDefinitions = (result: ProbeResult) => isPreviewed || ranAsServed(request, result);
    return gateOne({ request: isolated(request), wantsDefinitions }, subject, context);
  };
  const first = await gate(asked);
  // A server may die of that write, but any other fault is final.
  const isFaulty = faultsOf(first).some(({ rule }) => rule !== 'behaviour/read-only-package');
  for (const request of isFaulty ? [] : relocations(asked, first, subject.inspected)) {
    const again = await gate(request);
    if (isRelocated(again)) return { request, first: again };
  }
  return { request: asked, first };
}

function gateAsServed(request: WorkloadRequest, first: Gated | undefined, subject: Subject, context: Context) {
  const { settings } = subject;
  const exactly = { ...subject, settings: { ...settings, launch: { ...settings.launch, guess: false } } };
  return gateOne({ request, code: first?.workload.code, wantsDefinitions: () => true }, exactly, context);
}

const faultsOf = ({ report: { findings, failOn } }: Gated) =>
  findings.filter(({ severity }) => severity === 'error' || severity === failOn);

/** Whether the first gate leaves a reason to start the server again, and none to deny it its grants. */
function mayGoOn(first: Gated, request: WorkloadRequest): boolean {
  const { report, result, code } = first;
  if (!result || !code || report.notChecked.some((gap) => gap.code === 'record-cut-short')) return false;
  // A server that never answered may only lack its grants. Any other fault stands.
  if (faultsOf(first).some(({ rule }) => result.observation.connected || areaOf(rule) !== 'protocol')) return false;
  const isGiven = (name: string) => request.secrets.some(({ value }) => value === name) || name in request.values;
  return request.variables.every(
    ({ name, required, default: fallback }) => !required || fallback !== undefined || isGiven(name),
  );
}
