import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf, redact } from '@plugproof/core';
import type { Outcome } from '@plugproof/sandbox-launch';
import type { Relay } from './relay.ts';
import type { Started } from './start.ts';

/** How long a server has to end by itself once its input is closed. */
const GRACE_MS = { idle: 2000, busy: 10_000, interrupted: 300 };

const aborted = (signal?: AbortSignal) =>
  new Promise<unknown>((resolve) =>
    signal?.aborted
      ? resolve(signal.reason)
      : signal?.addEventListener('abort', () => resolve(signal.reason), { once: true }),
  );

/** Waits for the end of a session, and stops the server. `lost` is aborted when the log fails. There is no `failure` if the host ended it. */
export async function untilOver(
  relay: Relay,
  started: Started,
  secrets: readonly string[],
  lost: AbortSignal,
  signal?: AbortSignal,
) {
  const interrupted = aborted(signal).then(() => 'interrupted' as const);
  const ending = await Promise.race([
    relay.hostEnded.then(() => 'host' as const),
    relay.serverEnded.then(() => 'server' as const),
    interrupted,
    Promise.race([relay.broken, aborted(lost)]).then((error) => ({ error })),
  ]);
  // A call that waits for a look at the definitions has not reached the server yet.
  if (ending === 'host')
    await Promise.race([relay.released(), interrupted, sleep(GRACE_MS.busy, undefined, { ref: false })]);
  void interrupted.then(() => started.stop(GRACE_MS.interrupted));
  const outcome = await started.stop(
    ending === 'host' ? GRACE_MS[relay.isBusy ? 'busy' : 'idle'] : GRACE_MS.interrupted,
  );
  await Promise.race([relay.serverEnded, sleep(GRACE_MS.idle, undefined, { ref: false })]);
  if (typeof ending === 'object') return { outcome, failure: `was stopped: ${reasonOf(ending.error)}` };
  const crashed = outcome?.endedBy === 'itself' && outcome.exit.code !== 0;
  return {
    outcome,
    failure: ending === 'server' || (ending === 'host' && crashed) ? describeEnd(outcome, secrets) : undefined,
  };
}

function describeEnd(outcome: Outcome | undefined, secrets: readonly string[]): string {
  if (!outcome) return 'ended the connection';
  const { exit, endedBy, limitsHit, stderr } = outcome;
  if (endedBy === 'limit')
    return `was stopped for going past its limit on ${limitsHit.join(' and ')}; sandbox.limits in plugproof.config.json raises that for the next approve`;
  const words = redact(`${stderr.head}${stderr.tail}`, secrets).trim().slice(-600);
  const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
  return words ? `${how}: ${words}` : how;
}
