// The steps of a scenario that fire an event.
import { HOST_NAMES, type HostId, PlugproofError, type RunReport, redactDeep } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { Permit, RefusedWorkload, Workload } from '@plugproof/policy/internal';
import { loadHookRules } from '@plugproof/rules/internal';
import type { HookStep, Request } from '@plugproof/runner';
import type { FiredStep } from '@plugproof/runner/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { Runnable, SessionRecord } from '../../run/processes.ts';
import { eventsOf } from '../../stand-in/log.ts';
import { givenTrial } from './events.ts';
import { type HostedHook, hookOf, hooksById } from './hooks.ts';
import { type DoneJob, type Job, prepares, runJobs } from './jobs.ts';

interface Hooked {
  readonly permits: readonly (Permit | RefusedWorkload)[];
  readonly inspected: readonly Inspected[];
}

export interface ScenarioResult {
  readonly result: RunReport;
  readonly sessions: ReadonlyMap<string, SessionRecord>;
}

const isFor = (step: HookStep, { hook, host }: HostedHook) =>
  hook.type === 'command' && hook.event === step.event && (step.host ?? host) === host;

/** Refuses a step whose event no hook has, since it could never fail. */
export function checkHookSteps(file: string, { hooks = [] }: Request, inspected: readonly Inspected[]): void {
  const all = inspected.flatMap((each) => [...hooksById(each).values()]);
  const idle = hooks.find((step) => !all.some((hosted) => isFor(step, hosted)));
  if (!idle) return;
  const events = [...new Set(all.filter(({ host }) => (idle.host ?? host) === host).map(({ hook }) => hook.event))];
  const where = idle.host ? ` in ${HOST_NAMES[idle.host]}` : '';
  throw usage(
    `${file}: there is no command hook for "${idle.event}"${where}; there is one for ${events.join(', ') || 'no event'}`,
  );
}

/** Adds the hook steps to what came of a scenario's calls. Each host's steps share one sandbox, in their order. */
export async function withHookSteps(
  calls: ScenarioResult,
  { hooks: steps = [], upstream }: Request,
  { permits, inspected }: Hooked,
  context: RunContext,
): Promise<ScenarioResult> {
  if (steps.length === 0) return calls;
  const sessions = new Map(calls.sessions);
  const fired: FiredStep[] = [];
  for (const each of inspected) {
    const hooks = hooksById(each);
    for (const host of new Set([...hooks.values()].map((hosted) => hosted.host))) {
      const own = steps.filter((step) =>
        [...hooks.values()].some((hosted) => hosted.host === host && isFor(step, hosted)),
      );
      const isOwn = ({ id }: Workload) => hooks.get(id)?.host === host;
      const ofHost = permits.filter(({ workload }) => isOwn(workload));
      if (own.length > 0) fired.push(...(await fireSteps(own, host, ofHost, each, sessions, context)));
    }
  }
  const { withFiredSteps } = await import('@plugproof/runner/internal');
  return {
    result: withFiredSteps(calls.result, redactDeep(fired, context.secrets), context.now(), upstream !== undefined),
    sessions,
  };
}

async function fireSteps(
  steps: readonly HookStep[],
  host: HostId,
  permits: Hooked['permits'],
  inspected: Inspected,
  sessions: Map<string, SessionRecord>,
  context: RunContext,
): Promise<FiredStep[]> {
  const unavailable = (reason: string) => steps.map((step) => ({ step, host, unavailable: reason, answers: [] }));
  const runnables: Runnable[] = [];
  for (const permit of permits) {
    if ('refusal' in permit) return unavailable(permit.refusal);
    const installed = await context.installer.install(permit.workload);
    if (installed.status !== 'installed') return unavailable(installed.reason);
    runnables.push({ permit, installed });
  }
  if (runnables.length === 0) return unavailable('its hooks were not run');

  const hostedOf = ({ permit }: Runnable) => hookOf(permit.workload, inspected);
  const opens = steps.some(({ event }) => prepares(event))
    ? []
    : runnables.filter((each) => prepares(hostedOf(each).hook.event));
  const jobs: (Job & { step?: HookStep })[] = [
    ...opens.map((runnable) => ({ runnable })),
    ...steps.flatMap((step) =>
      runnables.flatMap((runnable) => {
        const hosted = hostedOf(runnable);
        const trial = isFor(step, hosted) && givenTrial(hosted.hook, hosted.contract, step.with ?? {});
        return trial ? { runnable, trial, step } : [];
      }),
    ),
  ];
  const done = await runJobs(jobs, inspected, false, context).catch((error: unknown) => {
    if (error instanceof PlugproofError && error.code === 'unavailable') return error.message;
    throw error;
  });
  if (typeof done === 'string') return unavailable(done);

  const { diagnose } = await loadHookRules();
  const diagnosisOf = ({ run, exit }: DoneJob) =>
    diagnose({ target: inspected.target, hookRun: run, behaviour: exit.behaviour });
  for (const runnable of new Set(jobs.map((job) => job.runnable))) {
    const own = done.filter((_, index) => jobs[index]?.runnable === runnable);
    const record = { installed: runnable.installed, tools: [], called: [], crashed: own.some(diagnosisOf) };
    sessions.set(runnable.permit.workload.id, { ...record, exits: own.map(({ exit }) => exit) });
  }
  return steps.map((step) => {
    const own = done.filter((_, index) => jobs[index]?.step === step);
    const diagnoses = own.map(diagnosisOf);
    const answers = own.flatMap(({ run: { firings, background } }, index) =>
      firings.map(({ code, stdout, stderr, reading }) => ({
        code,
        text: [stdout, stderr]
          .map((text) => text.trim())
          .filter(Boolean)
          .join('\n'),
        context: reading.context,
        blocks: !background && reading.blocks === true,
        failed: diagnoses[index] !== undefined || reading.errorExit === true || reading.rejected !== undefined,
      })),
    );
    const lack = diagnoses.find((found) => found?.cause === 'lack')?.lack;
    const sent = own.flatMap(({ exit }) => eventsOf(exit.behaviour));
    return { step, host, answers, sent, unavailable: lack?.reason, sandbox: own[0]?.exit.receipt };
  });
}
