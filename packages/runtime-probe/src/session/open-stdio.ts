import { Ledger } from '../ledger.ts';
import { FUTURE_VERSION, MODERN, modernMeta } from '../revisions.ts';
import { Interruption, interruption, type Run } from '../run.ts';
import type { Endpoint, HttpEndpoint } from '../types.ts';
import { Peer } from '../wire/peer.ts';
import { stdioTransport, toConnection } from '../wire/stdio.ts';
import type { Reply } from '../wire/transport.ts';
import type { Era, Eras } from './era.ts';
import { demandsModern, discover, initialize, isModern, legacySession, modernSession } from './handshake.ts';

type Connect = NonNullable<Era['connect']>;

/** A server that has said nothing for this long is also tried without `server/discover`. */
const SECOND_TRY_MS = 15_000;

export async function* stdioEras(endpoint: Exclude<Endpoint, HttpEndpoint>, run: Run, ledgers: Ledger[]): Eras {
  let started = 0;
  const start: Connect = async (ledger) => {
    const index = started++;
    const process = 'connect' in endpoint ? await endpoint.connect() : toConnection(endpoint);
    return new Peer((receiver) => stdioTransport(process, index, receiver, run), ledger, run);
  };
  const connect = 'connect' in endpoint ? start : undefined;
  const legacy = new Ledger();
  ledgers.push(legacy);

  const first = await greet(await start(legacy), connect);
  let { peer, initialized } = first;
  if (!first.discovered || !(isModern(first.discovered) || demandsModern(initialized))) {
    yield { session: await legacySession(peer, initialized), connect, fragile: first.fragile };
    return;
  }

  const modern = new Ledger();
  modern.revision = MODERN;
  let toolsElsewhere: Reply | undefined;
  if (initialized.kind !== 'result') {
    if (!connect) {
      yield { session: modernSession(peer, first.discovered) };
      return;
    }
    // Some servers keep to the era of their first request, so this one may yet accept a handshake.
    if (first.discovered.kind === 'result') toolsElsewhere = await listOnce(peer);
    await peer.transport.close();
    peer = await connect(legacy);
    initialized = await initialize(peer).catch((error) => refusedBy(interruption(error)));
  }
  ledgers.push(modern);
  if (initialized.kind === 'result') yield { session: await legacySession(peer, initialized), connect };
  else {
    ledgers.shift();
    await peer.transport.close();
  }
  if (!connect) return;

  peer = await connect(modern);
  // Once a process has served one version, the official SDK no longer looks at the version.
  const toUnknownVersion = discover(peer, FUTURE_VERSION);
  toUnknownVersion.catch(() => {});
  const session = modernSession(peer, await discover(peer));
  yield { session, connect, toolsElsewhere, toUnknownVersion: await session.patiently(toUnknownVersion) };
}

const refusedBy = ({ message }: Interruption): Reply => ({ kind: 'error', message });

const listOnce = (peer: Peer): Promise<Reply> =>
  peer
    .request('tools/list', { _meta: modernMeta() }, { timeoutMs: peer.run.patienceMs })
    .catch((error) => refusedBy(interruption(error)));

interface Greeting {
  readonly peer: Peer;
  readonly initialized: Reply;
  readonly discovered?: Reply;
  readonly fragile?: boolean;
}

/** Sends both openers at once: the answer to `initialize` then shows that `server/discover` has been read. */
async function greet(peer: Peer, connect: Connect | undefined): Promise<Greeting> {
  const { run, ledger } = peer;
  const discovery = discover(peer).catch(interruption);
  const opening = initialize(peer).catch(interruption);
  discovery.catch(() => {});
  const waitMs = Math.min(run.timeoutMs / 2, SECOND_TRY_MS);
  let initialized = await run.within(opening, connect ? waitMs : run.timeoutMs + run.patienceMs);

  if (!initialized && connect && !peer.heard) {
    const second = await connect(ledger);
    const retry = initialize(second).catch(interruption);
    const answered = retry.then((reply) => (isResult(reply) ? run.within(opening, waitMs) : opening));
    initialized = await Promise.race([opening, answered]);
    if (!isResult(initialized) && !peer.heard) {
      const reply = await run.within(retry, 0);
      if (reply?.kind === 'result') {
        const message = 'After server/discover, the server answers nothing more, not even initialize';
        ledger.fail('early-discover', 'error', message);
        await peer.transport.close();
        return { peer: second, initialized: reply, fragile: true };
      }
    }
    await second.transport.close();
  }
  initialized ??= await opening;

  const settled = await run.within(discovery, peer.heard ? run.patienceMs * 2 : 0);
  const discovered = settled instanceof Interruption ? undefined : settled;
  if (discovered && isModern(discovered)) {
    ledger.pass('early-discover');
    return {
      peer,
      discovered,
      initialized: initialized instanceof Interruption ? refusedBy(initialized) : initialized,
    };
  }
  const death = [initialized, settled].find((reply) => reply instanceof Interruption);
  if (death) return survive(peer, death, connect);
  if (initialized instanceof Interruption) throw initialized;
  if (initialized.kind === 'silent') return { peer, initialized };
  if (discovered && discovered.kind !== 'silent') ledger.pass('early-discover');
  else
    ledger.fail('early-discover', 'warning', 'server/discover got no reply, so newer clients wait before they connect');
  return { peer, initialized, discovered };
}

const isResult = (reply: Reply | Interruption | undefined) => reply?.kind === 'result';

/** Finds out whether it was `server/discover` that ended the server. */
async function survive(dead: Peer, death: Interruption, connect: Connect | undefined): Promise<Greeting> {
  if (!connect || death.kind !== 'exited') throw death;
  await dead.transport.close();
  const peer = await connect(dead.ledger);
  const initialized = await initialize(peer);
  if (initialized.kind === 'result') {
    peer.ledger.fail('early-discover', 'error', `On server/discover before initialize, ${death.message}`);
  }
  return { peer, initialized, fragile: true };
}
