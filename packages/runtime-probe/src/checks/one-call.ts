import { digestOf, type JsonObject, NO_AUDIT, redactDeep } from '@plugproof/core';
import { askedFor } from '../schema/arguments.ts';
import { call } from '../session/call.ts';
import type { Session } from '../session/session.ts';
import type { Reply } from '../wire/transport.ts';
import type { Planned } from './call-plan.ts';
import { type CallOutcome, checkCallReply, errorWords } from './call-result.ts';
import { stringsIn, textOf } from './content.ts';

const KEPT_CHARACTERS = 200_000;
export const METHODS = { tool: 'tools/call', resource: 'resources/read', prompt: 'prompts/get' } as const;
const WATCHED = ['progress', 'client-capability', 'unrequested-log', 'input-required'] as const;

/** Makes one call with made-up arguments, and checks its answer. */
export async function makeCall(
  session: Session,
  planned: Planned,
  timeoutMs: number,
): Promise<CallOutcome & { text?: string }> {
  const { run, ledger } = session;
  const { kind, name, tool } = planned;
  const label = `the ${kind} "${run.quote(name)}"`;
  const send = (also?: readonly string[]) => {
    const progress = watchProgress(session, label);
    const params = { ...planned.params({ also, onMarker: run.options.onMarker }), _meta: progress.meta };
    return auditedCall(session, planned, params, timeoutMs).finally(progress.stop);
  };
  const first = await send();
  // A second call is made only where all may be, which is where none can do harm.
  const wanted = run.options.calls === 'all' ? askedFor(tool?.inputSchema, errorWords(first).slice(0, 1000)) : [];
  const reply = wanted.length > 0 ? await send(wanted) : first;
  const outcome = await checkCallReply(session, METHODS[kind], label, reply, tool);
  if (reply.kind === 'silent') return outcome;
  // A server that dies right after its reply died of this call, and not of the next.
  if (run.transport === 'stdio' && !session.busy) {
    if (!planned.tolerant) await session.fence();
    else session.busy = (await session.request(session.fenceMethod, undefined, { timeoutMs })).kind === 'silent';
  }
  for (const check of WATCHED) ledger.pass(check);
  if (reply.kind !== 'result') return outcome;
  const shown = run.keep(textOf(reply.result), KEPT_CHARACTERS);
  const structured = stringsIn(reply.result.structuredContent).slice(0, 1000);
  const more = structured.filter((text) => !shown.includes(text));
  return { ...outcome, text: run.keep([shown, ...more].join('\n'), KEPT_CHARACTERS) };
}

export const succeeded = (reply: Reply | undefined) => reply?.kind === 'result' && reply.result.isError !== true;

export async function auditedCall(
  session: Session,
  { kind, name, tool }: Pick<Planned, 'kind' | 'name' | 'tool'>,
  params: JsonObject,
  timeoutMs: number,
): Promise<Reply> {
  const { audit, secrets } = session.run;
  await session.enter(`${kind}:${name}`);
  let reply: Reply | undefined;
  try {
    reply = await call(session, METHODS[kind], params, timeoutMs, tool);
    return reply;
  } finally {
    const args = params.arguments ?? {};
    const result = reply?.kind === 'result' ? reply.result : undefined;
    // The hash is needed only for the audit log.
    const evidence = audit !== NO_AUDIT && {
      argsDigest: digestOf(args),
      resultDigest: result && digestOf(result),
      payload: redactDeep({ args, result }, secrets),
    };
    audit.record('call', { outcome: succeeded(reply) ? 'ok' : 'failed', [kind]: name, ...evidence });
  }
}

function watchProgress({ peer, ledger, run, busy }: Session, label: string) {
  const token = `plugproof-progress-${run.nextId()}`;
  let last = -Infinity;
  const listener = (method: string, { progressToken, progress }: JsonObject) => {
    if (method !== 'notifications/progress') return;
    if (progressToken !== token) {
      // A call that was given up on may go on reporting.
      if (busy) return;
      ledger.fail('progress', 'warning', `During ${label}, progress was sent for a token of no running request`);
    } else if (typeof progress !== 'number' || progress <= last) {
      ledger.fail('progress', 'warning', `The progress of ${label} does not always rise`);
    } else last = progress;
  };
  peer.listeners.add(listener);
  return { meta: { progressToken: token }, stop: () => peer.listeners.delete(listener) };
}
