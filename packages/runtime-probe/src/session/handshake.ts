import type { JsonObject } from '@plugproof/core';
import { CODES, initializeParams, MODERN, modernMeta, NEWEST_LEGACY, REVISIONS } from '../revisions.ts';
import { Interruption } from '../run.ts';
import { objectOf, stringOf } from '../values.ts';
import type { Peer } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import { describeReply, Session, silence } from './session.ts';
import { watchReply } from './stateless-reply.ts';
import { watchOpening, watchTraffic } from './traffic.ts';

/** Both official SDKs still accept this version, which has no schema of its own. */
const FIRST_DRAFT = '2024-10-07';

export const discover = (peer: Peer, version?: string): Promise<Reply> =>
  peer.request('server/discover', { _meta: modernMeta(version) });

export function initialize(peer: Peer, version: string = NEWEST_LEGACY): Promise<Reply> {
  watchOpening(peer);
  return peer.request('initialize', initializeParams(version));
}

/** Whether the answer to `server/discover` comes from a stateless server. Some others answer `{}` to anything. */
export function isModern(reply: Reply | undefined): boolean {
  if (reply?.kind === 'error') {
    const supported = objectOf(reply.data).supported;
    if (Array.isArray(supported) && !supported.includes(MODERN)) return false;
    return reply.code !== undefined && reply.code <= CODES.headerMismatch && reply.code >= CODES.unsupportedVersion;
  }
  if (reply?.kind !== 'result') return false;
  const { supportedVersions: versions, resultType } = reply.result;
  const onlyOlder =
    Array.isArray(versions) &&
    versions.length > 0 &&
    versions.every((version) => typeof version === 'string' && version < MODERN);
  return !onlyOlder && (versions !== undefined || resultType !== undefined);
}

/** Whether `initialize` was refused with the stateless revision's own error, and no older version on offer. */
export function demandsModern(reply: Reply): boolean {
  if (reply.kind !== 'error' || reply.code !== CODES.unsupportedVersion) return false;
  const supported = objectOf(reply.data).supported;
  return !Array.isArray(supported) || supported.some((version) => typeof version === 'string' && version >= MODERN);
}

export function modernSession(peer: Peer, reply: Reply): Session {
  const { ledger, run } = peer;
  if (reply.kind === 'silent') throw silence(peer, 'server/discover');
  ledger.revision = MODERN;
  if (reply.kind !== 'result') {
    const data = objectOf(reply.kind === 'error' && reply.data);
    const supported = Array.isArray(data.supported) && !data.supported.includes(MODERN) ? data.supported : undefined;
    const message = supported
      ? `The server speaks only ${run.quote(supported)}, which plugproof does not know`
      : `server/discover got ${describeReply(reply, run)}`;
    if (reply.kind === 'error') ledger.fail('discover', 'error', message);
    ledger.method('server/discover', 'fail', message);
    throw new Interruption('protocol', message, peer.transport.connection);
  }
  const session = new Session(peer, MODERN, MODERN, reply.result);
  watchReply(peer, 'server/discover', reply);
  watchTraffic(session);
  peer.stage = 'requests';
  return session;
}

/** Ends the handshake that `first` is the server's answer to. */
export async function legacySession(peer: Peer, first: Reply): Promise<Session> {
  const { ledger, run } = peer;
  const result = await negotiate(peer, first);
  const version = stringOf(result.protocolVersion);
  const known = REVISIONS.find((revision) => revision === (version === FIRST_DRAFT ? REVISIONS[0] : version));
  const revision = known === MODERN ? undefined : known;
  if (!revision) {
    const message = `initialize offered the version ${run.show(result.protocolVersion)}, which no client agrees to in a handshake`;
    ledger.fail('version-negotiation', 'error', message);
  }
  const session = new Session(peer, version ?? NEWEST_LEGACY, revision ?? NEWEST_LEGACY, result);
  peer.transport.agree?.(session.version);
  watchTraffic(session);
  peer.stage = 'notified';
  await run.within(peer.notify('notifications/initialized'), run.timeoutMs);
  return session;
}

/** A server that refuses a version, instead of offering its own, is tried with the older ones. */
async function negotiate(peer: Peer, first: Reply): Promise<JsonObject> {
  if (first.kind === 'result') return first.result;
  if (first.kind === 'silent') throw peer.transport.unended?.() ? unended(peer) : silence(peer, 'initialize');
  const refusal = `initialize for ${NEWEST_LEGACY} got ${describeReply(first, peer.run)}`;
  for (const version of first.kind === 'error' ? REVISIONS.slice(0, -2).reverse() : []) {
    const reply = await peer.request('initialize', initializeParams(version)).catch(() => undefined);
    if (reply?.kind === 'error') continue;
    if (reply?.kind !== 'result') break;
    peer.ledger.fail('version-negotiation', 'error', `${refusal}, instead of an offer of ${version}`);
    return reply.result;
  }
  if (first.kind === 'error') peer.ledger.fail('version-negotiation', 'error', refusal);
  peer.ledger.method('initialize', 'fail', refusal);
  throw new Interruption('protocol', refusal, peer.transport.connection);
}

function unended({ ledger, transport }: Peer): Interruption {
  const message = 'The server does not end its messages with a newline, so clients never read them';
  ledger.withdraw('stdout-pollution');
  ledger.fail('stdout-pollution', 'error', message, { detail: [...ledger.printed] });
  return new Interruption('protocol', message, transport.connection);
}
