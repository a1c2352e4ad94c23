import { KeptInstalls } from '@plugproof/artifact/internal';
import { type Finding, type NotChecked, PlugproofError, type Report } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import type { Definitions, Workload, WorkloadRequest } from '@plugproof/policy/internal';
import { loadLiveRules } from '@plugproof/rules';
import { hookGaps } from '@plugproof/rules/internal';
import { admitPlan, auditAdmission } from '../admit/admit.ts';
import { concludeReport } from '../conclude/report.ts';
import { concludeRun } from '../conclude/target.ts';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { planWith } from '../plan/plan.ts';
import type { Resolved } from '../resolve/resolve.ts';
import { openRunContext } from '../run/context.ts';
import { judgeRuns, runWorkloads } from '../run/run.ts';
import type { Settings } from '../settings.ts';
import type { ProbeResult } from '../workloads/server/probe.ts';
import type { LockPlace } from './place.ts';
import { readServer } from './read-server.ts';

export interface Subject {
  readonly inspected: Inspected;
  readonly resolved: Resolved;
  readonly settings: Settings;
  readonly place: LockPlace;
  /** False: nothing is kept in the store. */
  readonly keep: boolean;
}

export interface GateRequest {
  readonly request: WorkloadRequest;
  /** The digest that its code must have, since an earlier gate judged that. */
  readonly code?: string;
  /** Whether the definitions of a server that passed are worth reading. */
  wantsDefinitions(result: ProbeResult): boolean;
}

/** One gate of one server. */
export interface Gated {
  readonly report: Report;
  readonly workload: Workload;
  readonly result?: ProbeResult;
  readonly code?: LockedCode;
  /** Present only on a pass. */
  readonly definitions?: Definitions;
}

export async function gateOne(
  { request, code, wantsDefinitions }: GateRequest,
  subject: Subject,
  context: Context,
): Promise<Gated> {
  const { inspected, resolved, settings } = subject;
  const plan = planWith([request], settings.launch);
  await using running = openRunContext(plan, resolved, settings, context);
  const admission = await admitPlan(plan, running, { sealed: true });
  const [permit] = admission.permits;
  if (code && permit?.workload.code && permit.workload.code !== code)
    throw new PlugproofError('unavailable', 'the package or a dependency changed between its two gates', {
      hint: 'Try again.',
    });
  auditAdmission(admission, running);
  const [run] = await runWorkloads(admission.permits, [inspected], running);
  if (!run || !permit) throw new Error('the plan lost its server');
  const { workload, attempt } = run;
  const outcomes = await judgeRuns([run], undefined, running);

  const conclude = async (more: readonly Finding[] = [], gaps: readonly NotChecked[] = []) => {
    const { target } = workload;
    const known = outcomes.flatMap(({ findings }) => findings.map(({ fingerprint }) => fingerprint));
    const findings = more.filter(({ fingerprint }) => !known.includes(fingerprint));
    const notChecked = [...hookGaps(inspected.target, 'serve starts only the server'), ...gaps].map((gap) => ({
      ...gap,
      target,
    }));
    const targets = [
      concludeRun(inspected, [...outcomes, { target, findings, notChecked }], settings.judging, running.secrets),
    ];
    // The lock takes the place of a plan's digest, so only a refusal is worth reporting.
    const refusal = admission.record.admitted ? undefined : admission.record;
    const conclusions = { command: 'gate', targets, plan: refusal, liveRules: await loadLiveRules() } as const;
    return concludeReport(conclusions, resolved, settings, context);
  };
  if (attempt.status !== 'driven' || 'refusal' in permit) return { report: await conclude(), workload };
  const result = attempt.result as ProbeResult;
  const unlockable = async (reason: string) => {
    const gap = { code: 'tools-not-listed', what: 'what is to be locked', reason, required: true } as const;
    return { report: await conclude([], [gap]), workload, result };
  };

  const [part] = result.installed.parts;
  const lock = part && (part.lock?.() ?? { status: 'unsupported', reason: 'its code cannot be installed again' });
  if (lock && 'status' in lock) return await unlockable(lock.reason);
  const gated = { report: await conclude(), workload, result, code: lock?.code };
  const { connected, failure } = result.observation;
  if (gated.report.verdict !== 'pass' || !connected || failure || !wantsDefinitions(result)) return gated;
  try {
    const { definitions, findings } = await readServer(permit, result, subject, running);
    const report = await conclude(findings);
    if (report.verdict !== 'pass') return { ...gated, report };
    if (lock && subject.keep) new KeptInstalls(context).keepArchives(lock);
    return { ...gated, report, definitions };
  } catch (error) {
    if (error instanceof PlugproofError && error.code === 'unavailable') return await unlockable(error.message);
    throw error;
  }
}
