import { isObject, type JsonObject, type Tool } from '@plugproof/core';
import { headerAnnotations } from '../schema/header-annotations.ts';
import { asText, objectOf } from '../values.ts';
import { argumentHeaders } from '../wire/headers.ts';
import type { Reply } from '../wire/transport.ts';
import type { Session } from './session.ts';

/** A server may hand back its state and ask for the request again. */
const ROUNDS = 5;

/** One `tools/call`, `prompts/get` or `resources/read`. It is cancelled when it takes too long. */
export async function call(session: Session, method: string, params: JsonObject, timeoutMs: number, tool?: Tool) {
  const { peer, run } = session;
  const headers =
    session.modern && tool ? argumentHeaders(headerAnnotations(tool.inputSchema), params.arguments) : undefined;
  const deadline = run.now() + timeoutMs;
  let reply: Reply = { kind: 'silent' };
  for (let round = 0, state = {}; round < ROUNDS; round++) {
    const id = run.nextId();
    const left = Math.max(deadline - run.now(), 0);
    reply = await session.request(method, { ...params, ...state }, { id, headers, timeoutMs: left });
    if (reply.kind === 'silent') {
      session.busy = true;
      void peer.cancel(id, session.modern);
    }
    if (reply.kind !== 'result' || reply.result.resultType !== 'input_required' || wantedInput(reply.result)) break;
    state = { requestState: reply.result.requestState };
  }
  return reply;
}

/** The method by which a result asks the client for something. */
export function wantedInput({ inputRequests }: JsonObject): string | undefined {
  const [first] = Object.values(objectOf(inputRequests));
  return first === undefined ? undefined : asText(isObject(first) ? first.method : first);
}
