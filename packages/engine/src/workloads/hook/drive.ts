import type { ProcessBehaviour } from '@plugproof/core/internal';
import { type Firing, type HookRun, type Lack, loadHookRules } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import type { RunContext } from '../../run/context.ts';
import type { ProcessExit, Runnable } from '../../run/processes.ts';
import { variableResolver } from '../../run/words.ts';
import { inPhase } from './behaviour.ts';
import { fireTrials } from './fire.ts';
import { hookOf } from './hooks.ts';
import { HookSession } from './session.ts';
import type { WorldPlan } from './world.ts';

export interface HookResult {
  readonly run: HookRun;
  /** The sandboxes that it ran in, each with only this hook's behaviour. The last is the one of `run`. */
  readonly exits: readonly ProcessExit[];
  /** The results of all the hooks that it ran with, on the first of them. */
  readonly group?: readonly HookResult[];
}

const PREPARING = /^(?:Setup|sessionStart)$/i;

/** Runs one host's hooks in the order of a session. If one fails, they run again under a path with no space. */
export async function driveHooks(runnables: readonly Runnable[], inspected: Inspected, context: RunContext) {
  const { diagnose, wordsOf } = await loadHookRules();
  const troubleOf = ({ run, exits }: HookResult): Firing | undefined => {
    const found = diagnose({ target: inspected.target, hookRun: run, behaviour: exits[0]?.behaviour });
    if (!found) return run.firings.find(({ trial, reading }) => trial === 'ordinary' && reading.errorExit);
    const isElsewhere = found.cause === 'lack' && found.lack.code !== 'needs-configuration';
    return isElsewhere || found.cause === 'timeout' ? undefined : found.firing;
  };
  // A command that leaves the path unquoted is reported already, and would hide all else that its hook does.
  const spaced = !inspected.findings.some(({ rule }) => rule === 'manifest/unquoted-root');
  let results = await runInOrder(runnables, inspected, spaced, context);
  if (spaced && results.some((result) => !result.run.hook.ofProject && troubleOf(result))) {
    const first = results;
    results = (await runInOrder(runnables, inspected, false, context)).map((second, index) => {
      const { run, exits } = first[index] ?? second;
      const trouble = !troubleOf(second) && troubleOf({ run, exits });
      return {
        run: { ...second.run, withSpace: trouble ? wordsOf(trouble) : undefined },
        exits: [...exits, ...second.exits],
      };
    });
  }
  return results.map((result, index): HookResult => (index === 0 ? { ...result, group: results } : result));
}

/** The runnables in the order in which a session meets their events. Inline shell comes last. */
export function inSessionOrder(runnables: readonly Runnable[], inspected: Inspected): Runnable[] {
  const rank = ({ permit }: Runnable) => {
    const { hook, contract } = hookOf(permit.workload, inspected);
    const events = Object.keys(contract.events);
    return events.includes(hook.event) ? events.indexOf(hook.event) : events.length;
  };
  return runnables.toSorted((a, b) => rank(a) - rank(b));
}

export function openSession(runnable: Runnable, inspected: Inspected, spaced: boolean, context: RunContext) {
  const { workload } = runnable.permit;
  const { target } = inspected;
  const plan: WorldPlan = {
    target,
    contract: hookOf(workload, inspected).contract,
    isProject: target.hooks.some(({ ofProject }) => ofProject),
    source: runnable.installed.parts[0]?.root ?? '',
    spaced,
    scratchBytes: workload.sandbox.limits.scratchBytes,
  };
  return HookSession.open(runnable, plan, context);
}

async function runInOrder(runnables: readonly Runnable[], inspected: Inspected, spaced: boolean, context: RunContext) {
  const { diagnose, outsideLack } = await loadHookRules();
  const { target } = inspected;
  const results = new Map<Runnable, HookResult>();
  const waiting = inSessionOrder(runnables, inspected);
  let unprepared = installLack(runnables[0]);
  while (waiting.length > 0) {
    for (const { runnable, firings, exit } of await runSession(waiting, inspected, spaced, context)) {
      const { workload } = runnable.permit;
      const { hook, host, contract } = hookOf(workload, inspected);
      const { timeoutMs, background } = contract.start(hook, target);
      const madeUp = variableResolver(workload, {}).placeholders;
      const run: HookRun = { hook, host, firings, timeoutMs, background, madeUp, unprepared };
      results.set(runnable, { run, exits: [exit] });
      if (!PREPARING.test(hook.event)) continue;
      const found = diagnose({ target, hookRun: run, behaviour: exit.behaviour });
      const lack = found?.cause === 'lack' ? found.lack : outsideLack(exit);
      unprepared ??= lack && {
        code: lack.code,
        reason: `the ${hook.event} hook before it could not do its work: ${lack.reason}`,
      };
    }
  }
  return runnables.flatMap((runnable) => results.get(runnable) ?? []);
}

/** Takes hooks off the front of `waiting` until none is left, or one of them has ended the sandbox. */
async function runSession(waiting: Runnable[], inspected: Inspected, spaced: boolean, context: RunContext) {
  const [first] = waiting;
  if (!first) return [];
  const session = await openSession(first, inspected, spaced, context);
  const fired: { runnable: Runnable; firings: Firing[] }[] = [];
  let whole: ProcessExit;
  try {
    for (let runnable = waiting.shift(); runnable; runnable = waiting.shift()) {
      await session.enter(`hook ${fired.length}`);
      const firings = await fireTrials(session, runnable.permit.workload, inspected);
      fired.push({ runnable, firings });
      if (firings.at(-1)?.ending === 'lost') break;
    }
  } finally {
    whole = await session.close();
  }
  context.signal?.throwIfAborted();
  return fired.map((each, index) => {
    const { event } = hookOf(each.runnable.permit.workload, inspected).hook;
    const behaviour: ProcessBehaviour = inPhase(whole.behaviour, `hook ${index}`, event);
    // What the sandbox as a whole ran into is laid to the last hook that it ran.
    const rest = index === fired.length - 1 ? {} : { limitsHit: [], leftovers: [] };
    return { ...each, exit: { ...whole, ...rest, behaviour } };
  });
}

/** The host carries on when a plugin's own install fails. If that was this machine's fault, so is what follows from it. */
function installLack(runnable: Runnable | undefined): Lack | undefined {
  const failed = runnable?.installed.parts[0]?.failedInstall;
  return failed?.status === 'unsupported' ? { code: 'hooks-not-run', reason: failed.reason } : undefined;
}
