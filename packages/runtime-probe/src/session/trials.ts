import { applies, type CheckId } from '../catalog.ts';
import { type Interruption, interruption } from '../run.ts';
import type { Stage } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import type { Era, Trial } from './era.ts';
import { discover, initialize, legacySession, modernSession } from './handshake.ts';
import type { Session } from './session.ts';

const SAME_CAUSE = 'the server does not survive messages that it does not expect';

/** Statuses by which a gateway or a guard, and not the server, speaks. */
const NOT_THE_SERVER = [401, 403, 408, 502, 503, 504];

export const isFromGateway = (reply: Reply): boolean =>
  reply.kind === 'error' && NOT_THE_SERVER.includes(reply.status ?? 0);

/** Marks the check "not checked" and returns true when the reply says nothing about it. */
export function inconclusive(session: Session, check: CheckId, reply: Reply): boolean {
  const misdirected = reply.kind === 'silent' && session.ledger.hasError('reply-id');
  if (!isFromGateway(reply) && !misdirected && reply.kind !== 'unusable') return false;
  session.ledger.skip(check, `got ${session.describe(reply)}`);
  return true;
}

/** Runs trials side by side. If the server dies, they are run again one at a time, to find the one that did it. */
export async function runTrials(era: Era, stage: Stage, all: readonly Trial[]): Promise<void> {
  const { ledger, run, revision, peer } = era.session;
  const trials = all.filter(({ check, provokes }) => {
    if (!applies(check, run.transport, revision)) return false;
    if (era.fragile && provokes) ledger.skip(check, SAME_CAUSE);
    return !(era.fragile && provokes);
  });
  if (trials.length === 0 || (era.fragile && peer.lost)) return;

  peer.stage = stage;
  const outcomes = await Promise.all(trials.map((trial) => trial.run(era.session, era).catch(interruption)));
  const stalled = outcomes.find((outcome) => outcome?.kind === 'timeout' || outcome?.kind === 'protocol');
  const end = stalled || (await era.session.fence().catch(interruption));
  for (const [index, { check }] of trials.entries()) {
    const outcome = outcomes[index];
    if (outcome) ledger.skip(check, outcome);
  }
  if (!end || end.kind === 'rate-limited') return;

  if (end.kind === 'exited' && run.transport === 'stdio' && era.connect) return findCulprit(era, stage, trials, end);
  if (stage !== 'invalid' || end.kind === 'protocol') throw end;
  // With no way to start again, the first trial that was left unanswered is the likeliest.
  const suspect = trials.find((_, index) => outcomes[index]) ?? trials.at(-1);
  // A firewall may well cut off a client that sends it rubbish.
  if (suspect && end.kind !== 'unreachable') blame(era, suspect, end);
  era.fragile = true;
  peer.lose(end);
}

function blame(era: Era, { check, provokes }: Trial, end: Interruption): void {
  if (!provokes) throw end;
  const happened = end.kind === 'timeout' ? 'the server stopped answering' : end.message;
  era.session.ledger.fail(check, provokes.severity, `On ${provokes.with}, ${happened}`);
  era.fragile = true;
  era.diedOf = check;
}

async function findCulprit(era: Era, stage: Stage, trials: readonly Trial[], death: Interruption): Promise<void> {
  const attempt = (trial: Trial) => {
    era.session.peer.stage = stage;
    const survived = trial.run(era.session, era).then(() => era.session.fence());
    return survived.catch(interruption);
  };
  await restart(era);
  for (const trial of trials) {
    if (era.fragile && trial.provokes) era.session.ledger.skip(trial.check, SAME_CAUSE);
    else if (await attempt(trial)) {
      // It must happen again with nothing else sent, or a server that dies after a while would be misread.
      await restart(era);
      const again = await attempt(trial);
      if (!again) throw death;
      blame(era, trial, again);
      await restart(era);
    }
  }
  if (!era.fragile) throw death;
}

export async function restart(era: Era): Promise<void> {
  const { peer: old, modern, ledger, fenceMethod } = era.session;
  await old.transport.close();
  const peer = await era.connect?.(ledger);
  if (!peer) return;
  era.session = modern ? modernSession(peer, await discover(peer)) : await legacySession(peer, await initialize(peer));
  era.session.fenceMethod = fenceMethod;
  await era.session.enter('listing');
  await era.session.fence();
}
