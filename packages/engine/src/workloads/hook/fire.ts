import type { HookReading } from '@plugproof/manifest-schema/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Firing } from '@plugproof/rules/internal';
import type { Inspected } from '../../inspect/inspect.ts';
import { ENV_FILE } from './behaviour.ts';
import { type Trial, trialsFor } from './events.ts';
import { hookOf } from './hooks.ts';
import type { HookSession } from './session.ts';

/** A hook that counts its blocks and then gives up is no loop. */
const MOST_REPEATS = 5;

/** Gives a hook one event, and reads its answer as its host would. */
export async function fireOnce(
  session: HookSession,
  workload: Workload,
  inspected: Inspected,
  { event, ...trial }: Trial,
): Promise<Firing> {
  const { hook, contract } = hookOf(workload, inspected);
  const { envFile } = contract;
  const more = envFile?.events.includes(hook.event) ? { [envFile.variable]: ENV_FILE } : {};
  const answer = await session.fire(workload, contract.start(hook, inspected.target), event, more);
  const read: HookReading = answer.ending === 'exited' ? contract.read(hook.event, answer) : {};
  const failsClosed = read.errorExit && hook.handler?.onFailure === 'block';
  return session.forReport({ ...trial, ...answer, reading: failsClosed ? { refuses: true, blocks: true } : read });
}

export async function fireTrials(session: HookSession, workload: Workload, inspected: Inspected): Promise<Firing[]> {
  const { hook, contract } = hookOf(workload, inspected);
  const trials = trialsFor(hook, contract);
  const mayLoop = contract.events[hook.event]?.role === 'stop' && !contract.start(hook, inspected.target).background;
  const firings: Firing[] = [];
  for (const trial of trials) {
    const firing = await fireOnce(session, workload, inspected, trial);
    firings.push(firing);
    if (firing.ending !== 'exited') break;
    if (mayLoop && firing.reading.blocks && firings.length <= MOST_REPEATS)
      trials.push({ trial: 'repeated', event: { ...trial.event, stop_hook_active: true } });
  }
  return firings;
}
