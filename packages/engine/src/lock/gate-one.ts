import { type CodeLock, KeptInstalls } from '@plugproof/artifact/internal';
import { type NotChecked, PlugproofError, type Report, type Resource, type Tool } from '@plugproof/core';
import type { Definitions, Permit, Workload, WorkloadOutcome, WorkloadRequest } from '@plugproof/policy/internal';
import { applyRules, loadLiveRules } from '@plugproof/rules';
import { hookGaps } from '@plugproof/rules/internal';
import { bridgeHttp } from '@plugproof/runtime-probe/internal';
import { admitPlan, auditAdmission } from '../admit/admit.ts';
import { concludeReport } from '../conclude/report.ts';
import { concludeRun } from '../conclude/target.ts';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { planWith } from '../plan/plan.ts';
import type { Resolved } from '../resolve/resolve.ts';
import { openRunContext, type RunContext, secretValues } from '../run/context.ts';
import { Processes } from '../run/processes.ts';
import { judgeRuns, runWorkloads } from '../run/run.ts';
import { neutraliser } from '../serve/neutral.ts';
import type { Settings } from '../settings.ts';
import { connectServer } from '../workloads/server/connect.ts';
import { chooseNode } from '../workloads/server/node.ts';
import { NO_OBSERVATION, type ProbeResult } from '../workloads/server/probe.ts';
import { serverOf } from '../workloads/server/servers.ts';
import { type Opened, readDefinitions } from './definitions.ts';
import { isTypedHeader } from './entry.ts';
import type { LockPlace } from './place.ts';

export interface Subject {
  readonly inspected: Inspected;
  readonly resolved: Resolved;
  readonly settings: Settings;
  readonly place: LockPlace;
  /** False: nothing is kept in the store. */
  readonly keep: boolean;
}

/** One gate of one server. */
export interface Gated {
  readonly report: Report;
  readonly workload: Workload;
  readonly result?: ProbeResult;
  /** The digest of its code, before any script ran. */
  readonly digest?: string;
  /** Present if it was `lockable` and passed. */
  readonly locked?: { readonly definitions: Definitions; readonly code?: CodeLock['code'] };
}

/** `isLockable` says whether a run was just as `serve` will make it, so that its definitions are worth reading. */
export async function gateOne(
  request: WorkloadRequest,
  isLockable: (result: ProbeResult) => boolean,
  { inspected, resolved, settings, place, keep }: Subject,
  context: Context,
): Promise<Gated> {
  const plan = planWith([request], settings.launch);
  await using running = openRunContext(plan, resolved, settings, context);
  const admission = await admitPlan(plan, running, { sealed: true });
  auditAdmission(admission, running);
  const [run] = await runWorkloads(admission.permits, [inspected], running);
  const [permit] = admission.permits;
  if (!run || !permit) throw new Error('the plan lost its server');
  const { workload } = run;
  const result = run.attempt.status === 'driven' ? (run.attempt.result as ProbeResult) : undefined;
  const outcomes = await judgeRuns([run], undefined, running);
  const conclude = async (more: Partial<WorkloadOutcome> = {}) => {
    const notChecked = [...hookGaps(inspected.target, 'serve starts only the server'), ...(more.notChecked ?? [])];
    const { target } = workload;
    const own = { target, findings: more.findings ?? [], notChecked: notChecked.map((gap) => ({ ...gap, target })) };
    const targets = [concludeRun(inspected, [...outcomes, own], settings.judging, running.secrets)];
    // The lock takes the place of a plan's digest, so only a refusal is worth reporting.
    const refusal = admission.record.admitted ? undefined : admission.record;
    const conclusions = { command: 'gate', targets, plan: refusal, liveRules: await loadLiveRules() } as const;
    return concludeReport(conclusions, resolved, settings, context);
  };
  const gated = { report: await conclude(), workload, result, digest: workload.code };
  const answered = result?.observation.connected && !result.observation.failure;
  if (gated.report.verdict !== 'pass' || !result || !answered || 'refusal' in permit || !isLockable(result))
    return gated;

  try {
    const lock = lockOf(result);
    const definitions = await readDefinitions({
      open: () => openServer(permit, result, place, running),
      versions: result.observation.protocolVersions,
      timeoutMs: settings.launch.timeoutMs,
      signal: context.signal,
    });
    const known = outcomes.flatMap(({ findings }) => findings.map(({ fingerprint }) => fingerprint));
    const findings = (await screen(definitions, workload, inspected, running)).filter(
      ({ fingerprint }) => !known.includes(fingerprint),
    );
    const report = await conclude({ findings });
    if (report.verdict !== 'pass') return { ...gated, report };
    if (lock && keep) new KeptInstalls(context).keepArchives(lock);
    return { ...gated, report, locked: { definitions, code: lock?.code } };
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
    const gap: NotChecked = {
      code: 'tools-not-listed',
      what: 'what is to be locked',
      reason: error.message,
      required: true,
    };
    return { ...gated, report: await conclude({ notChecked: [gap] }) };
  }
}

function lockOf({ installed: { parts } }: ProbeResult): CodeLock | undefined {
  const [part] = parts;
  const lock = part && (part.lock?.() ?? { status: 'unsupported', reason: 'its code cannot be installed again' });
  if (lock && 'status' in lock) throw new PlugproofError('unavailable', lock.reason);
  return lock;
}

async function openServer(
  permit: Permit,
  { installed }: ProbeResult,
  place: LockPlace,
  running: RunContext,
): Promise<Opened> {
  const { workload } = permit;
  running.progress({ type: 'step', server: workload.name, message: 'reading its definitions' });
  const processes = new Processes({ permit, installed }, (await chooseNode(installed, running)).context);
  try {
    const { endpoint } = await connectServer(processes, { typedUrl: true });
    const { timeoutMs } = running.launch;
    const bridge = 'url' in endpoint ? await bridgeHttp(endpoint, { signal: running.signal, timeoutMs }) : undefined;
    const { stdin, stdout } = bridge ?? (await processes.spawn());
    const mounts = place.spellings(workload.sharedPaths);
    const secrets = secretValues(
      workload.secrets.filter((name) => !isTypedHeader(name)),
      running,
    );
    return {
      input: stdout,
      output: stdin,
      neutral: neutraliser({ installed, home: processes.first?.scratch.home, mounts, secrets }),
      close: () => Promise.all([bridge?.close(), processes.stop()]),
    };
  } catch (error) {
    await processes.stop();
    throw error;
  }
}

/** The probe has not seen what only a more capable host is told. */
async function screen(definitions: Definitions, workload: Workload, inspected: Inspected, { secrets }: RunContext) {
  const probe = {
    ...NO_OBSERVATION,
    connected: true,
    instructions: definitions.instructions.join('\n\n'),
    tools: definitions.tools as readonly object[] as readonly Tool[],
    prompts: definitions.prompts as readonly object[] as readonly Tool[],
    resourceTemplates: definitions.resourceTemplates.map(
      (each): Resource => ({ ...each, uri: String(each.uriTemplate) }),
    ),
  };
  const rules = (await loadLiveRules()).filter(({ id }) => id.startsWith('security/'));
  const facts = { target: inspected.target, server: serverOf(workload, inspected), probe };
  return applyRules(rules, facts, { ...inspected.scope, secrets });
}
