import { type Firing, type HookRun, loadHookRules } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { ProcessExit, Runnable } from '../../run/processes.ts';
import { hookOf } from './hooks.ts';
import { type DoneJob, runJobs } from './jobs.ts';

export interface HookResult {
  readonly run: HookRun;
  /** The sandboxes that it ran in, each with only this hook's behaviour. The last is the one of `run`. */
  readonly exits: readonly ProcessExit[];
  readonly workerLeft?: boolean;
  /** The results of all the hooks that it ran with, on the first of them. */
  readonly group?: readonly HookResult[];
}

/** Runs one host's hooks in the order of a session. If one fails, they run again under a path with no space. */
export async function driveHooks(runnables: readonly Runnable[], inspected: Inspected, context: RunContext) {
  const { diagnose, wordsOf } = await loadHookRules();
  const troubleOf = ({ run, exit }: DoneJob): Firing | undefined => {
    const found = diagnose({ target: inspected.target, hookRun: run, behaviour: exit.behaviour });
    if (!found) return run.firings.find(({ trial, reading }) => trial === 'ordinary' && reading.errorExit);
    const isElsewhere = found.cause === 'lack' && found.lack.code !== 'needs-configuration';
    return isElsewhere || found.cause === 'timeout' ? undefined : found.firing;
  };
  const ordered = inSessionOrder(runnables, inspected);
  const jobs = ordered.map((runnable) => ({ runnable }));
  // A command that leaves the path unquoted is reported already, and would hide all else that its hook does.
  const spaced = !inspected.findings.some(({ rule }) => rule === 'manifest/unquoted-root');
  const first = await runJobs(jobs, inspected, spaced, context);
  const isInDoubt = spaced && first.some((done) => !done.run.hook.ofProject && troubleOf(done));
  const second = isInDoubt ? await runJobs(jobs, inspected, false, context) : [];

  const group = first.map((done, index): HookResult => {
    const again = second[index];
    if (!again) return { run: done.run, exits: [done.exit], workerLeft: done.workerLeft };
    const trouble = troubleOf(again) ? undefined : troubleOf(done);
    const run = { ...again.run, withSpace: trouble && wordsOf(trouble) };
    return { run, exits: [done.exit, again.exit], workerLeft: again.workerLeft };
  });
  const results = runnables.flatMap((runnable) => group[ordered.indexOf(runnable)] ?? []);
  return results.map((result, index): HookResult => (index === 0 ? { ...result, group } : result));
}

/** Inline shell comes last, since it may change the project in any way. */
function inSessionOrder(runnables: readonly Runnable[], inspected: Inspected): Runnable[] {
  const rank = ({ permit }: Runnable) => {
    const { hook, contract } = hookOf(permit.workload, inspected);
    const events = Object.keys(contract.events);
    return events.includes(hook.event) ? events.indexOf(hook.event) : events.length;
  };
  return runnables.toSorted((a, b) => rank(a) - rank(b));
}
