import { CODES } from '../revisions.ts';
import type { Trial } from '../session/era.ts';
import { inconclusive } from '../session/trials.ts';

export const ping: Trial = {
  check: 'ping',
  provokes: { with: 'ping', severity: 'error' },
  async run(session) {
    const { ledger } = session;
    const reply = await session.ask('ping');
    if (inconclusive(session, 'ping', reply)) return;
    if (reply.kind !== 'silent') session.fenceMethod = 'ping';
    const extra = reply.kind === 'result' && Object.keys(reply.result).some((key) => key !== '_meta');
    const message = `ping got ${session.describe(reply)}, not the empty result {}`;
    if (reply.kind === 'silent') ledger.fail('ping', 'error', message);
    else if (reply.kind !== 'result' || extra) ledger.fail('ping', 'warning', message);
    else ledger.pass('ping');
    ledger.method('ping', ledger.failed('ping') ? 'fail' : 'pass', ledger.failed('ping') ? message : undefined);
  },
};

export const unknownNotification: Trial = {
  check: 'notification-reply',
  provokes: { with: 'a notification that it does not know', severity: 'error' },
  async run(session) {
    // The stateless revision defines no notification from a client over HTTP.
    if (session.modern && session.run.transport !== 'stdio') {
      return session.ledger.skip('notification-reply', 'over HTTP, clients of this revision send no notifications');
    }
    await session.run.within(session.peer.notify('notifications/plugproof/unknown'), session.run.timeoutMs);
    await session.fence();
    session.ledger.pass('notification-reply');
  },
};

/** The official clients count from 0, which `if (!message.id)` mistakes for a notification. */
export const unusualIds: Trial = {
  check: 'reply-id',
  provokes: { with: 'a request whose id is 0 or a string', severity: 'error' },
  async run(session) {
    const attempt = async (id: string | number) => {
      const reply = await session.ask(session.fenceMethod, undefined, { id });
      if (reply.kind !== 'silent' || session.ledger.hasError('reply-id')) return;
      session.ledger.fail('reply-id', 'error', `A request with the id ${JSON.stringify(id)} got no reply`);
    };
    await Promise.all([0, 'plugproof-id'].map(attempt));
    session.ledger.pass('reply-id');
  },
};

export const unknownMethod: Trial = {
  check: 'unknown-method',
  provokes: { with: 'a method that it does not know', severity: 'error' },
  async run(session) {
    const { ledger } = session;
    const reply = await session.ask('plugproof/unknown');
    if (inconclusive(session, 'unknown-method', reply)) return;
    if (reply.kind !== 'error' || reply.code !== CODES.methodNotFound) {
      const message = `An unknown method got ${session.describe(reply)}, not error -32601`;
      // The Python SDK answers -32602, as it cannot tell an unknown method from a malformed request.
      const python = reply.kind === 'error' && reply.code === CODES.invalidParams && !session.modern;
      if (python) return ledger.pass('unknown-method', 'refused with -32602, as by the official Python SDK 1.x');
      if (reply.kind === 'silent') ledger.withdraw('early-discover');
      ledger.skip('http-unknown-method', 'an unknown method is not refused as such');
      return ledger.fail('unknown-method', reply.kind === 'silent' ? 'error' : 'warning', message);
    }
    ledger.pass('unknown-method');
    if (!session.modern || reply.status === undefined) return;
    if (reply.status === 404) ledger.pass('http-unknown-method');
    else ledger.fail('http-unknown-method', 'warning', `An unknown method got HTTP ${reply.status}, not 404`);
  },
};
