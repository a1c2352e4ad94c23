import { CODES, META } from '../revisions.ts';
import { objectOf } from '../values.ts';
import type { Peer } from '../wire/peer.ts';
import type { Reply } from '../wire/transport.ts';

const MAY_ASK_FOR_INPUT = /^(?:tools\/call|prompts\/get|resources\/read)$/;

/** Checks what every reply of the stateless revision must have. */
export function watchReply({ ledger, run }: Peer, method: string, reply: Reply): void {
  if (reply.kind === 'error' && reply.code !== undefined) {
    const { code } = reply;
    // A missing resource has a check of its own.
    const retired = code === CODES.resourceNotFound && method !== 'resources/read';
    if (retired || (code < CODES.unsupportedVersion && code >= -32099)) {
      const message = `The server used the error code ${code}, which ${ledger.revision} reserves or has retired`;
      ledger.fail('reserved-error-code', 'warning', message, { subject: method });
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
  if (objectOf(_meta)[META.serverInfo] === undefined) {
    ledger.fail('server-identity', 'warning', `The ${method} result does not name the server`, { subject: method });
  }
}
