import { isObject } from '@plugproof/core';
import { CODES, META } from '../revisions.ts';
import type { Peer } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';
import type { Session } from './session.ts';

const CLIENT_FEATURES = /^(?:roots\/list|sampling\/createMessage|elicitation\/create)$/;
const MAY_ASK_FOR_INPUT = /^(?:tools\/call|prompts\/get|resources\/read)$/;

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
      ledger.fail('input-required', 'error', message);
    } else if (isRequest && CLIENT_FEATURES.test(method)) {
      ledger.fail('client-capability', 'warning', `The server sent ${method}, which the client did not offer`);
    } else if (method === 'notifications/message' && modern) {
      ledger.fail('unrequested-log', 'warning', 'The server sent a log message, although no request set a log level');
    } else if (method === 'notifications/message' && !session.declares('logging')) {
      ledger.fail('logging', 'warning', 'The server sends log messages without declaring the logging capability');
    }
  });
}

/** What holds for every reply of the stateless revision. */
export function watchReply({ ledger, run }: Peer, method: string, reply: Reply): void {
  if (reply.kind === 'error' && reply.code !== undefined) {
    const { code } = reply;
    // A missing resource has a check of its own.
    const retired = code === CODES.resourceNotFound && method !== 'resources/read';
    if (retired || (code < CODES.unsupportedVersion && code >= -32099)) {
      const message = `The server used the error code ${code}, which ${ledger.revision} reserves or has retired`;
      ledger.fail('reserved-error-code', 'error', message, { subject: method });
    }
  }
  if (reply.kind !== 'result') return;
  const { resultType, _meta } = reply.result;
  if (typeof resultType !== 'string') {
    ledger.fail('result-type', 'error', `The ${method} result has no resultType`, { subject: method });
  } else if (resultType === 'input_required' && !MAY_ASK_FOR_INPUT.test(method)) {
    ledger.fail('input-required', 'error', `${method} asked for input, which it may not`, { subject: method });
  } else if (resultType !== 'input_required' && resultType !== 'complete') {
    ledger.fail('result-type', 'error', `The ${method} result has the unknown resultType ${run.show(resultType)}`);
  }
  if (!isObject(_meta) || _meta[META.serverInfo] === undefined) {
    ledger.fail('server-identity', 'warning', `The ${method} result does not name the server`, { subject: method });
  }
}
