import { digestOf, type JsonObject, NO_AUDIT, redactDeep } from '@plugproof/core';
import { Interruption, interruption } from '../run.ts';
import { call } from '../session/call.ts';
import type { Session } from '../session/session.ts';
import type { Observation } from '../types.ts';
import type { Reply } from '../wire/transport.ts';
import { BUDGETS, isReadOnly, type Planned, planCalls } from './call-plan.ts';
import { type CallOutcome, checkCallReply, notChecked } from './call-result.ts';
import { stringsIn, textOf } from './content.ts';
import type { Lists } from './lists.ts';

export type CallRecords = Observation['calls'][number][];

const KEPT_CHARACTERS = 200_000;
const METHODS = { tool: 'tools/call', resource: 'resources/read', prompt: 'prompts/get' } as const;
const WATCHED = ['progress', 'client-capability', 'unrequested-log', 'input-required'] as const;

/**
 * Makes the chosen calls one at a time, and adds a record of each to `records`. In a server's second era, only the
 * harmless calls that worked in the first are made again.
 */
export async function makeCalls(session: Session, lists: Lists, records: CallRecords): Promise<void> {
  const { run, ledger } = session;
  const choice = run.options.calls ?? 'none';
  const budget = typeof choice === 'string' && choice !== 'none' ? BUDGETS[choice] : undefined;
  const timeoutMs = run.allowing(budget?.each ?? Infinity);
  const deadline = run.now() + (budget ? Math.max(budget.total, run.allowing(budget.total)) : Infinity);
  let end: Interruption | undefined;
  const attempt = async (planned: Planned): Promise<CallOutcome> => {
    if (planned.skip) return notChecked(planned.skip);
    if (end) return notChecked('the server had stopped');
    if (run.now() > deadline) return notChecked('the time for calls ran out');
    const made = await makeCall(session, planned, timeoutMs).catch(interruption);
    if (!(made instanceof Interruption)) return made;
    if (made.kind === 'rate-limited') {
      ledger.skip('invalid-result', made);
      return notChecked(made.message);
    }
    // One lost HTTP exchange is no crash if the server is still there.
    if (made.kind === 'unreachable' && !(await session.fence().catch(interruption))) return notChecked(made.message);
    end = made;
    return { status: 'fail', reason: made.message };
  };

  for (const planned of planCalls(lists, choice)) {
    const { kind, name, tool } = planned;
    const index = records.findIndex((record) => record.kind === kind && record.name === name);
    if (index >= 0 && !(budget && records[index]?.status === 'pass' && (!tool || isReadOnly(tool)))) continue;
    const record = { kind, name, ...(await attempt(planned)) };
    if (index < 0) records.push(record);
    else if (record.status === 'fail') records[index] = record;
    ledger.method(METHODS[kind], record.status, record.status === 'pass' ? undefined : `${name}: ${record.reason}`);
  }
  if (end) throw end;
}

async function makeCall(
  session: Session,
  planned: Planned,
  timeoutMs: number,
): Promise<CallOutcome & { text?: string }> {
  const { run, ledger } = session;
  const { kind, name, tool } = planned;
  // A server that is still at work on an earlier call would have that work put down to this one.
  if (!(await session.isFree())) return notChecked('the server was still busy with an earlier call');
  const label = `the ${kind} "${run.quote(name)}"`;
  const progress = watchProgress(session, label);
  const params = { ...planned.params(), _meta: progress.meta };
  const reply = await auditedCall(session, planned, params, timeoutMs).finally(progress.stop);
  const outcome = await checkCallReply(session, METHODS[kind], label, reply, tool);
  if (reply.kind === 'silent') return outcome;
  // A server that dies right after its reply died of this call, and not of the next.
  if (run.transport === 'stdio' && !session.busy) await session.fence();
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
