import type { Peer } from '../wire/peer.ts';
import type { Session } from './session.ts';

const CLIENT_FEATURES = /^(?:roots\/list|sampling\/createMessage|elicitation\/create)$/;

/** Checks what a server sends before its reply to `initialize`. */
export function watchOpening(peer: Peer): void {
  peer.listeners.add((method, _params, isRequest) => {
    if (!isRequest || method === 'ping' || peer.stage !== 'opening') return;
    peer.ledger.fail(
      'early-request',
      'warning',
      `The server sent ${peer.run.quote(method)} before the handshake ended`,
    );
  });
}

/** Checks the requests and log messages that a server sends of its own accord. */
export function watchTraffic(session: Session): void {
  const { peer, ledger, modern, run } = session;
  peer.listeners.add((method, _params, isRequest) => {
    if (peer.stage === 'invalid' || peer.stage === 'closing') return;
    if (isRequest && modern) {
      const message = `The server sent the request ${run.quote(method)}; in ${session.revision} only clients send requests`;
      ledger.fail('input-required', 'warning', message);
    } else if (isRequest && CLIENT_FEATURES.test(method)) {
      ledger.fail('client-capability', 'warning', `The server sent ${method}, which the client did not offer`);
    } else if (method === 'notifications/message' && modern) {
      ledger.fail('unrequested-log', 'warning', 'The server sent a log message, although no request set a log level');
    } else if (method === 'notifications/message' && !session.declares('logging')) {
      ledger.fail('logging', 'warning', 'The server sends log messages without declaring the logging capability');
    }
  });
}
