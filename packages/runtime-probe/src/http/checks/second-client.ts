import { Ledger } from '../../ledger.ts';
import { initializeParams } from '../../revisions.ts';
import { Interruption, interruption } from '../../run.ts';
import type { Era } from '../../session/era.ts';
import { legacySession } from '../../session/handshake.ts';
import type { Session } from '../../session/session.ts';
import { inconclusive } from '../../session/trials.ts';
import type { Peer } from '../../wire/peer.ts';
import type { Reply } from '../../wire/transport.ts';
import { statusOf } from './headers.ts';

const CHECK = 'second-client';
/** A server may start a process for each session. */
const OPENING_MS = 15_000;

/** Opens a second session beside the first, as a user's second window does, and sees that both then work. */
export async function secondClient(era: Era): Promise<void> {
  const { ledger, peer } = era.session;
  if (peer.lost) return;
  const end = await openBeside(era).catch(interruption);
  if (!end) return;
  if (end.kind !== 'exited') return ledger.skip(CHECK, end);
  ledger.fail(CHECK, 'error', `When a second client connected, ${end.message}`);
  peer.lose(end);
}

async function openBeside({ session: first, connect }: Era): Promise<void> {
  const { ledger, run } = first;
  const usual = await first.demand(first.fenceMethod);
  if (inconclusive(first, CHECK, usual)) return;
  const waitMs = run.allowing(OPENING_MS);
  const peer = await run.within(Promise.resolve(connect?.(new Ledger())).catch(interruption), waitMs);
  if (peer instanceof Interruption && peer.kind !== 'unreachable') throw peer;
  // Over HTTP+SSE, it is the second event stream that is refused.
  if (!peer || peer instanceof Interruption) {
    await first.fence();
    return ledger.fail(CHECK, 'error', `A second client cannot connect: ${peer?.message ?? 'it got no event stream'}`);
  }
  try {
    await compare(first, peer, usual, waitMs);
  } finally {
    await peer.transport.close();
  }
}

async function compare(first: Session, peer: Peer, usual: Reply, waitMs: number): Promise<void> {
  const { ledger, fenceMethod } = first;
  const fail = (what: string, reply: Reply) => {
    if (!inconclusive(first, CHECK, reply)) ledger.fail(CHECK, 'error', `${what} got ${first.describe(reply)}`);
  };
  const isUsual = (reply: Reply) => reply.kind === usual.kind && statusOf(reply) === statusOf(usual);

  const opened = await peer.request('initialize', initializeParams(first.version), { timeoutMs: waitMs });
  if (opened.kind === 'silent') await first.fence();
  if (opened.kind !== 'result') return fail('While one client was connected, the initialize of a second', opened);
  const second = await legacySession(peer, opened);
  second.fenceMethod = fenceMethod;
  const own = await first.patiently(second.request(fenceMethod));
  if (!isUsual(own)) return fail(`The ${fenceMethod} of a second client`, own);
  const again = await second.patiently(first.request(fenceMethod));
  if (isUsual(again)) return ledger.pass(CHECK);
  fail(`Once a second client had connected, the ${fenceMethod} of the first`, again);
  first.peer.lose(new Interruption('protocol', 'a second client took its session'));
}
