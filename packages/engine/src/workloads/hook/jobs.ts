import { spell } from '@plugproof/core/internal';
import { type Firing, type HookRun, type Lack, loadHookRules } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { ProcessExit, Runnable } from '../../run/processes.ts';
import { variableResolver } from '../../run/words.ts';
import { inPhase } from './behaviour.ts';
import type { Trial } from './events.ts';
import { fireOnce, fireTrials } from './fire.ts';
import { hookOf } from './hooks.ts';
import { HookSession } from './session.ts';

/** One hook to fire: with a given event, or else with the events that we make up for it. */
export interface Job {
  readonly runnable: Runnable;
  readonly trial?: Trial;
}

export interface DoneJob {
  readonly run: HookRun;
  /** The sandbox that it ran in, with only this job's behaviour. */
  readonly exit: ProcessExit;
  /** On the last job of a sandbox: a process that some hook started was still running at its end. */
  readonly workerLeft?: boolean;
}

/** Whether the other hooks of a session may rest on what the hooks of this event do. */
export const prepares = (event: string): boolean => /^(?:Setup|SessionStart)$/i.test(event);

/** Does the jobs of one host in their order, in one sandbox. If a hook ends that sandbox, the rest get another. */
export async function runJobs(jobs: readonly Job[], inspected: Inspected, spaced: boolean, context: RunContext) {
  const { diagnose, outsideLack } = await loadHookRules();
  const { target } = inspected;
  const done: DoneJob[] = [];
  let unprepared = installLack(jobs[0]?.runnable);
  while (done.length < jobs.length) {
    for (const { runnable, firings, ...ended } of await runSession(
      jobs.slice(done.length),
      inspected,
      spaced,
      context,
    )) {
      const { exit } = ended;
      const { workload } = runnable.permit;
      const { hook, host, contract } = hookOf(workload, inspected);
      const { timeoutMs, background } = contract.start(hook, target);
      const madeUp = variableResolver(workload, {}).placeholders;
      const run: HookRun = { hook, host, firings, timeoutMs, background, madeUp, unprepared };
      done.push({ run, ...ended });
      if (!prepares(hook.event)) continue;
      const found = diagnose({ target, hookRun: run, behaviour: exit.behaviour });
      const lack = found?.cause === 'lack' ? found.lack : outsideLack(exit);
      unprepared ??= lack && { code: lack.code, reason: `it may rest on the ${hook.event} hook, and ${lack.reason}` };
    }
  }
  return done;
}

async function runSession(jobs: readonly Job[], inspected: Inspected, spaced: boolean, context: RunContext) {
  const [first] = jobs;
  if (!first) return [];
  const { permit, installed } = first.runnable;
  const plan = {
    target: inspected.target,
    contract: hookOf(permit.workload, inspected).contract,
    isProject: inspected.target.hooks.some(({ ofProject }) => ofProject),
    source: installed.parts[0]?.root ?? '',
    spaced,
    scratchBytes: permit.workload.sandbox.limits.scratchBytes,
  };
  const session = await HookSession.open(first.runnable, plan, context);
  const fired: { runnable: Runnable; firings: Firing[] }[] = [];
  let closed: { exit: ProcessExit; workerLeft: boolean };
  try {
    for (const { runnable, trial } of jobs) {
      const { workload } = runnable.permit;
      await session.enter(`hook ${fired.length}`);
      const firings = trial
        ? [await fireOnce(session, workload, inspected, trial)]
        : await fireTrials(session, workload, inspected);
      fired.push({ runnable, firings });
      if (firings.at(-1)?.ending === 'lost') break;
    }
  } finally {
    closed = await session.close();
  }
  const { exit: whole, workerLeft } = closed;
  return fired.map((each, index) => {
    const { workload } = each.runnable.permit;
    const program = workload.launch.kind === 'stdio' ? spell(workload.launch.command) : '';
    const behaviour = inPhase(whole.behaviour, `hook ${index}`, hookOf(workload, inspected).hook.event, program);
    // What the sandbox as a whole ran into is kept once, with the last hook that it ran.
    return index === fired.length - 1
      ? { ...each, exit: { ...whole, behaviour }, workerLeft }
      : { ...each, exit: { ...whole, behaviour, limitsHit: [], leftovers: [] } };
  });
}

/** The host carries on when a plugin's own install fails. If that was this machine's fault, so is what follows from it. */
function installLack(runnable: Runnable | undefined): Lack | undefined {
  const failed = runnable?.installed.parts[0]?.failedInstall;
  return failed?.status === 'unsupported' ? { code: 'hooks-not-run', reason: failed.reason } : undefined;
}
