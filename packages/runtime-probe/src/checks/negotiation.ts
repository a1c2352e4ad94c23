import { Ledger } from '../ledger.ts';
import { initializeParams, NO_SUCH_VERSION } from '../revisions.ts';
import { Interruption, interruption } from '../run.ts';
import type { Era } from '../session/era.ts';
import { initialize } from '../session/handshake.ts';
import { inconclusive } from '../session/trials.ts';
import type { Reply } from '../wire/transport.ts';

export async function checkNegotiation(era: Era): Promise<void> {
  const { session } = era;
  const { ledger } = session;
  if (session.modern || ledger.failed('version-negotiation')) return;
  if (ledger.failed('second-client')) return ledger.skip('version-negotiation', 'it takes no second client');
  const reply = (await askAgain(era)) ?? (await askAfresh(era).catch(interruption));
  if (!reply) return ledger.skip('version-negotiation', 'it needs a fresh process');
  if (reply instanceof Interruption) return ledger.skip('version-negotiation', reply);
  if (reply.kind === 'silent') return ledger.skip('version-negotiation', `got ${session.describe(reply)}`);
  if (inconclusive(session, 'version-negotiation', reply)) return;
  if (reply.kind === 'error' && reply.data === undefined) {
    const message = `An unknown version got ${session.describe(reply)}, and no offer of one that the server speaks`;
    ledger.fail('version-negotiation', 'warning', message);
  } else if (reply.kind === 'result' && reply.result.protocolVersion === NO_SUCH_VERSION) {
    // Only a warning: no newer handshake exists for such a server to claim wrongly.
    ledger.fail('version-negotiation', 'warning', `initialize repeats any version, even ${NO_SUCH_VERSION}`);
  } else ledger.pass('version-negotiation');
}

/** The official SDKs answer a second `initialize`, which spares a process. */
async function askAgain({ session, fragile }: Era): Promise<Reply | undefined> {
  if (session.run.transport !== 'stdio' || fragile) return undefined;
  const reply = await session.ask('initialize', initializeParams(NO_SUCH_VERSION)).catch(interruption);
  // No client does this, so it is no fault to end on it.
  if (reply instanceof Interruption) session.peer.lose(reply);
  return reply.kind === 'result' ? reply : undefined;
}

async function askAfresh({ connect }: Era): Promise<Reply | undefined> {
  const peer = await connect?.(new Ledger());
  return peer && initialize(peer, NO_SUCH_VERSION).finally(() => peer.transport.close());
}
