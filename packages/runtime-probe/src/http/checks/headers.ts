import { CODES, NEWEST_LEGACY, NO_SUCH_VERSION } from '../../revisions.ts';
import type { Trial } from '../../session/era.ts';
import type { Session } from '../../session/session.ts';
import { inconclusive } from '../../session/trials.ts';
import type { Headers, Reply } from '../../wire/transport.ts';
import type { Site } from '../site.ts';

const FOREIGN = 'plugproof.invalid';

/** Sends a request that the server is known to answer, with some of its headers changed. */
export const askWith = (session: Session, headers: Headers): Promise<Reply> =>
  session.ask(session.fenceMethod, undefined, { headers });

export const statusOf = (reply: Reply): number | undefined => ('status' in reply ? reply.status : undefined);

/** The HTTP status that such a request gets. Over HTTP+SSE a result comes without one, on the stream. */
export async function statusWith(session: Session, headers: Headers): Promise<number | undefined> {
  const reply = await askWith(session, headers);
  return statusOf(reply) ?? (reply.kind === 'result' ? 200 : undefined);
}

export const origin = (site: Site): Trial => ({
  check: 'origin',
  async run(session) {
    const { ledger } = session;
    const status = await statusWith(session, { origin: `http://${FOREIGN}` });
    if (status === undefined) return ledger.skip('origin', 'the request was not answered');
    if (status < 300) {
      // A web page has no credentials, and can reach a public server in any case. DNS rebinding also shows in Host.
      const open = site.local && Object.keys(site.endpoint.headers ?? {}).length === 0;
      const exposed = open && ((await statusWith(session, { origin: `http://${FOREIGN}`, host: FOREIGN })) ?? 0) < 300;
      const message = `A request from a foreign Origin was served${exposed ? ', so any web page can use this server' : ''}`;
      ledger.fail('origin', exposed ? 'error' : 'warning', message);
    } else if (status === 403 || session.revision < NEWEST_LEGACY) ledger.pass('origin');
    else ledger.fail('origin', 'note', `A foreign Origin got HTTP ${status}, not 403`);
  },
});

export const versionHeader: Trial = {
  check: 'version-header',
  async run(session) {
    const reply = await askWith(session, { 'mcp-protocol-version': NO_SUCH_VERSION });
    if (inconclusive(session, 'version-header', reply)) return;
    if (statusOf(reply) === 400) return session.ledger.pass('version-header');
    const got = reply.kind === 'result' ? 'was served' : `got ${session.describe(reply)}`;
    const message = `A request with MCP-Protocol-Version: ${NO_SUCH_VERSION} ${got}, instead of HTTP 400`;
    session.ledger.fail('version-header', 'warning', message);
  },
};

export const headerMismatch: Trial = {
  check: 'header-mismatch',
  async run(session) {
    for (const [what, value] of [
      ['differs from the body', 'tools/list'],
      ['is missing', undefined],
    ]) {
      const reply = await askWith(session, { 'mcp-method': value });
      if (inconclusive(session, 'header-mismatch', reply)) return;
      if (reply.kind === 'error' && reply.status === 400 && reply.code === CODES.headerMismatch) continue;
      const got = reply.kind === 'result' ? 'was served' : `got ${session.describe(reply)}`;
      const message = `A request whose Mcp-Method ${what} ${got}, instead of HTTP 400 with error -32020`;
      return session.ledger.fail('header-mismatch', 'warning', message);
    }
    session.ledger.pass('header-mismatch');
  },
};
