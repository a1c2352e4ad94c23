import { MODERN } from '../../revisions.ts';
import { Interruption, interruption } from '../../run.ts';
import type { Trial } from '../../session/era.ts';
import type { Session } from '../../session/session.ts';
import { inconclusive } from '../../session/trials.ts';
import { EVENT_STREAM } from '../../wire/headers.ts';
import type { Reply } from '../../wire/transport.ts';
import { mediaType } from '../guard.ts';
import type { Site } from '../site.ts';
import { StreamableTransport } from '../streamable.ts';
import { askWith, statusOf } from './headers.ts';

const transportOf = ({ peer }: Session) => (peer.transport instanceof StreamableTransport ? peer.transport : undefined);

export const getStream = (site: Site): Trial => ({
  check: 'get-stream',
  async run(session) {
    const headers = { accept: EVENT_STREAM, ...transportOf(session)?.sessionHeaders };
    const response = await site.peek({ method: 'GET', headers }, site.run.patienceMs * 2);
    // Some servers send the head of a stream only with its first event.
    if (!response) return session.ledger.skip('get-stream', 'the GET was not answered in time');
    const { status } = response;
    if (inconclusive(session, 'get-stream', { kind: 'error', message: '', status })) return;
    if (status === 405 || (status === 200 && mediaType(response) === EVENT_STREAM)) session.ledger.pass('get-stream');
    else {
      const got = status === 200 ? `a body of type ${site.run.show(mediaType(response))}` : `HTTP ${status}`;
      session.ledger.fail('get-stream', 'warning', `GET got ${got}, not an event stream or 405`);
    }
  },
});

/** `toInitialize` is the server's answer to the older handshake. */
export const modernOnly = (site: Site, toInitialize: Reply): Trial => ({
  check: 'modern-only-http',
  async run(session) {
    const { ledger } = session;
    if (toInitialize.kind === 'result') return ledger.skip('modern-only-http', 'it also serves older clients');
    const fail = (message: string) => ledger.fail('modern-only-http', 'warning', message);
    for (const method of ['GET', 'DELETE']) {
      const response = await site.peek({ method, headers: { accept: EVENT_STREAM } }, site.run.patienceMs * 2);
      if (response && response.status !== 405) fail(`${method} got HTTP ${response.status}, not 405`);
    }
    const reply = await askWith(session, { 'mcp-session-id': 'plugproof-no-such-session' });
    if (reply.kind === 'error')
      fail(`A request with a session id got ${session.describe(reply)}; the id should be ignored`);
    if (!JSON.stringify(toInitialize).includes(MODERN)) fail('The refusal of initialize names no supported version');
    ledger.pass('modern-only-http');
  },
});

/** The checks that need the session to be over. */
export const finishSession = (site: Site) => async (session: Session) => {
  const transport = transportOf(session);
  if (!transport || session.peer.lost) return;
  const { ledger, peer, run } = session;
  const answered = [...transport.streams].filter(([id]) => !peer.awaits(id));
  const ended = await run.within(Promise.all(answered.map(([, stream]) => stream.ended)), run.patienceMs * 2);
  if (!ended) ledger.fail('sse-stream', 'note', 'An event stream stays open after its reply');
  ledger.skip('sse-stream', 'no reply came as a stream');
  if (session.modern) return;
  const id = transport.sessionId;
  if (id === undefined) {
    for (const check of ['session-id', 'session-lifecycle'] as const) ledger.skip(check, 'it keeps no sessions');
    return;
  }
  if (/[^\x21-\x7e]/.test(id) || id === '') {
    // Hosts send a space back as it came.
    const severity = /^[\x20-\x7e]+$/.test(id) ? 'warning' : 'error';
    ledger.fail('session-id', severity, 'The session id has a character that is not visible ASCII');
  } else if (id.length < 16 || /^\D{0,12}\d{1,14}$/.test(id)) {
    ledger.fail('session-id', 'warning', 'The session id is short, a counter or a time, so others can guess it');
  } else ledger.pass('session-id');
  await checkLifecycle(site, session, transport, id);
};

async function checkLifecycle({ run }: Site, session: Session, transport: StreamableTransport, id: string) {
  const expect = async (what: string, sent: string | undefined, status: number) => {
    // Without a session no later request can prove that the server read this one, so silence is "not checked".
    const options = { headers: { 'mcp-session-id': sent }, timeoutMs: run.patienceMs * 2 };
    const reply = await session.request(session.fenceMethod, undefined, options).catch(interruption);
    if (reply instanceof Interruption) return session.ledger.skip('session-lifecycle', reply);
    if (reply.kind === 'silent') return session.ledger.skip('session-lifecycle', `${what} got no reply`);
    if (inconclusive(session, 'session-lifecycle', reply)) return;
    if (statusOf(reply) === status) session.ledger.pass('session-lifecycle');
    else session.ledger.fail('session-lifecycle', 'warning', `${what} got HTTP ${statusOf(reply)}, not ${status}`);
  };
  await expect('A request without the session id', undefined, 400);
  const deleted = await transport.endSession().catch(interruption);
  if (deleted instanceof Interruption) session.ledger.skip('session-lifecycle', deleted);
  else if (deleted !== undefined && deleted < 300) await expect('A request in an ended session', id, 404);
}
