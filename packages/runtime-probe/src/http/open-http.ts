import { Ledger } from '../ledger.ts';
import { MODERN } from '../revisions.ts';
import { Interruption, interruption, type Run, rateLimit, seconds } from '../run.ts';
import type { Era, Eras } from '../session/era.ts';
import { demandsModern, discover, initialize, isModern, legacySession, modernSession } from '../session/handshake.ts';
import { describeReply } from '../session/session.ts';
import type { HttpEndpoint } from '../types.ts';
import { EVENT_STREAM } from '../wire/headers.ts';
import { Peer } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import { bindAddress } from './checks/bind-address.ts';
import { headerMismatch, origin, versionHeader } from './checks/headers.ts';
import { authorization, inspectChallenge } from './checks/oauth.ts';
import { secondClient } from './checks/second-client.ts';
import { finishSession, getStream, modernOnly } from './checks/sessions.ts';
import { mediaType, shownUrl } from './guard.ts';
import { sseTransport } from './legacy-sse.ts';
import { Site } from './site.ts';
import { StreamableTransport } from './streamable.ts';
import { proxyHint } from './unreachable.ts';

export async function* httpEras(endpoint: HttpEndpoint, run: Run, ledgers: Ledger[]): Eras {
  const site = new Site(endpoint, run);
  const legacy = new Ledger();
  ledgers.push(legacy);
  try {
    if (endpoint.transport === 'sse') yield await sseEra(site, legacy);
    else yield* streamableEras(site, legacy, ledgers);
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    if (error.kind === 'unauthorized') await inspectChallenge(site, legacy).catch(rateLimit);
    if (error.kind === 'timeout' && !site.listening) error.message += proxyHint(site.url);
    throw error;
  }
}

const sharedTrials = (site: Site) => [origin(site), bindAddress(site), authorization(site)];

async function* streamableEras(site: Site, legacy: Ledger, ledgers: Ledger[]): Eras {
  const { run } = site;
  const open = (ledger: Ledger) => new Peer((receiver) => new StreamableTransport(site, receiver, ledger), ledger, run);
  const modern = new Ledger();
  const [modernPeer, legacyPeer] = [open(modern), open(legacy)];
  const discovery = discover(modernPeer).catch(interruption);
  discovery.catch(() => {});
  const initialized = await initialize(legacyPeer);
  const settled = await run.within(discovery, initialized.kind === 'result' ? run.patienceMs * 2 : run.timeoutMs);
  // Without that answer, a whole era could go unseen.
  if (settled instanceof Interruption && settled.kind === 'rate-limited') throw settled;
  const discovered = settled instanceof Interruption ? undefined : settled;
  const stateless = isModern(discovered) || demandsModern(initialized) ? discovered : undefined;
  const trials = [...sharedTrials(site), versionHeader, headerMismatch, getStream(site)];
  const finish = finishSession(site);
  if (stateless) {
    modern.revision = MODERN;
    ledgers.push(modern);
  }

  if (stateless && initialized.kind !== 'result') ledgers.shift();
  else if (initialized.kind === 'error' && (initialized.foreign || initialized.status !== 200)) {
    const { status = 0, code } = initialized;
    if (!site.endpoint.transport && [400, 404, 405].includes(status)) {
      const era = await sseEra(site, legacy, code === undefined ? initialized : undefined).catch(interruption);
      if (!(era instanceof Interruption)) return yield era;
      if (code === undefined || run.transport === 'sse') throw era;
    }
    if (code === undefined || status !== 400) throw turnedAway(site, initialized);
  }
  if (!stateless || initialized.kind === 'result') {
    yield {
      session: await legacySession(legacyPeer, initialized),
      connect: async (ledger) => open(ledger),
      trials,
      secondClient,
      finish,
    };
  }
  if (stateless) {
    yield { session: modernSession(modernPeer, stateless), trials: [...trials, modernOnly(site, initialized)], finish };
  }
}

/** `posted` is how a POST was refused, which says more than the GET when the URL is simply wrong. */
async function sseEra(site: Site, ledger: Ledger, posted?: Reply): Promise<Era> {
  const { run } = site;
  const connect = async (into: Ledger) => {
    const events = await run.within(site.open({ method: 'GET', headers: { accept: EVENT_STREAM } }), run.timeoutMs);
    if (!events)
      throw new Interruption('timeout', `no answer from ${shownUrl(site.url)} within ${seconds(run.timeoutMs)}`);
    if (events.status !== 200 || mediaType(events) !== EVENT_STREAM) {
      const refusal = await site.refusal(events);
      throw turnedAway(site, events.status === 401 ? refusal : (posted ?? refusal));
    }
    run.transport = 'sse';
    return new Peer((receiver) => sseTransport(site, events, receiver), into, run);
  };
  const peer = await connect(ledger);
  const initialized = await initialize(peer);
  if (initialized.kind === 'error' && initialized.status) throw turnedAway(site, initialized);
  return { session: await legacySession(peer, initialized), connect, trials: sharedTrials(site), secondClient };
}

function turnedAway({ url, run }: Site, reply: Reply): Interruption {
  const status = reply.kind === 'error' ? reply.status : undefined;
  const got = describeReply(reply, run);
  if (status === 401 || status === 403) return new Interruption('unauthorized', `${shownUrl(url)} answered ${got}`);
  return new Interruption('unreachable', `no MCP server answers at ${shownUrl(url)}: got ${got}`);
}
