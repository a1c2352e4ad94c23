import { CODES, META, MODERN } from '../revisions.ts';
import type { Trial } from '../session/era.ts';
import type { Session } from '../session/session.ts';
import { inconclusive } from '../session/trials.ts';
import type { Refusal } from '../wire/transport.ts';

const SDK_HABIT = 'skipped in silence, as by the official SDKs on stdio';

/** Sends text that is no single request, and gives the errors that came of it by the time the server had read on. */
async function sendRaw(session: Session, text: string): Promise<Refusal[]> {
  const { peer, run } = session;
  const refusal = await run.within(peer.send(text), run.timeoutMs);
  await session.fence();
  return [...(refusal ? [refusal] : []), ...peer.rejections.splice(0)];
}

export const malformedInput: Trial = {
  check: 'malformed-input',
  provokes: { with: 'a message that is not valid JSON-RPC', severity: 'warning' },
  async run(session) {
    const errors = [
      ...(await sendRaw(session, '{"jsonrpc":"2.0","method":')),
      ...(await sendRaw(session, '{"jsonrpc":"2.0","method":7}')),
    ];
    const expected: unknown[] = [CODES.parse, CODES.invalidRequest];
    const wrong = errors.find(({ code, status = 0 }) => !expected.includes(code) && (status < 400 || status >= 500));
    if (!wrong) session.ledger.pass('malformed-input', errors.length === 0 ? SDK_HABIT : undefined);
    else if (!inconclusive(session, 'malformed-input', wrong)) {
      const message = `A malformed message got ${session.describe(wrong)}, not error -32700 or -32600`;
      session.ledger.fail('malformed-input', 'note', message);
    }
  },
};

export const batch: Trial = {
  check: 'batch',
  provokes: { with: 'a batch', severity: 'warning' },
  async run(session) {
    const { peer, run, ledger } = session;
    const id = run.nextId();
    const reply = peer.expect(id, 'ping', run.timeoutMs).catch(() => undefined);
    const [refusal] = await sendRaw(session, JSON.stringify([{ jsonrpc: '2.0', id, method: 'ping' }]));
    if (await run.within(reply, 0)) ledger.pass('batch');
    else if (!refusal) ledger.pass('batch', SDK_HABIT);
    else ledger.fail('batch', 'note', `A batch got ${session.describe(refusal)}, although 2025-03-26 allows batches`);
  },
};

export const invalidParams: Trial = {
  check: 'invalid-params',
  provokes: { with: 'parameters of the wrong type', severity: 'warning' },
  async run(session) {
    const { ledger } = session;
    // A server that does not refuse an unknown name would not refuse this one either, for the same cause.
    const refuses = (check: Trial['check']) => ledger.checks.get(check)?.status === 'pass';
    const method = refuses('unknown-tool') ? 'tools/call' : refuses('unknown-prompt') ? 'prompts/get' : undefined;
    if (!method) return ledger.skip('invalid-params', 'it refuses no unknown tool or prompt to compare with');
    const reply = await session.ask(method, { name: 7, arguments: {} });
    if (inconclusive(session, 'invalid-params', reply)) return;
    const code = reply.kind === 'error' ? reply.code : undefined;
    const otherwise: unknown[] = [CODES.internal, CODES.methodNotFound, CODES.invalidRequest, CODES.headerMismatch];
    if (code === CODES.invalidParams) ledger.pass('invalid-params');
    else if (otherwise.includes(code)) ledger.pass('invalid-params', `refused, although with ${code}`);
    else if (reply.kind === 'result' && reply.result.isError) ledger.pass('invalid-params', 'refused with isError');
    else
      ledger.fail(
        'invalid-params',
        'note',
        `${method} with a number for a name got ${session.describe(reply)}, not error -32602`,
      );
  },
};

export const invalidLogLevel: Trial = {
  check: 'logging',
  provokes: { with: 'an unknown log level', severity: 'warning' },
  async run(session) {
    if (session.ledger.methods.get('logging/setLevel')?.status !== 'pass') return;
    const reply = await session.ask('logging/setLevel', { level: 'plugproof' });
    if (reply.kind === 'result')
      session.ledger.fail('logging', 'note', 'An unknown log level was accepted', { cause: 'level' });
  },
};

export const missingMeta: Trial = {
  check: 'missing-meta',
  provokes: { with: 'a request without the required _meta', severity: 'warning' },
  async run(session) {
    const sent = session.peer.request('server/discover', { _meta: { [META.version]: MODERN } });
    const reply = await session.patiently(sent);
    if (inconclusive(session, 'missing-meta', reply)) return;
    const message = `A request without the client's capabilities in _meta got ${session.describe(reply)}, not error -32602`;
    if (reply.kind !== 'error') session.ledger.fail('missing-meta', 'warning', message);
    else if (reply.code !== CODES.invalidParams) session.ledger.fail('missing-meta', 'note', message);
    else if ((reply.status ?? 400) !== 400) session.ledger.fail('missing-meta', 'note', `${message} with HTTP 400`);
    else session.ledger.pass('missing-meta');
  },
};
