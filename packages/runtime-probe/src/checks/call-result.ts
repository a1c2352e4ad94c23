import type { CallRecord, JsonObject, Tool } from '@plugproof/core';
import { applies, type CheckId } from '../catalog.ts';
import { CODES } from '../revisions.ts';
import { fits } from '../schema/instance.ts';
import { wantedInput } from '../session/call.ts';
import type { Session } from '../session/session.ts';
import { listOf } from '../values.ts';
import type { Reply } from '../wire/transport.ts';
import { textOf } from './content.ts';
import { checkImages } from './images.ts';
import { checkResultShape } from './results.ts';

export type CallOutcome = Pick<CallRecord, 'status' | 'reason' | 'code'>;

/** About 25,000 tokens, past which Claude Code keeps a result from the model. */
const RESULT_CHARACTERS = 100_000;

/** The official SDKs check a handler's result themselves, and send these words in its place. */
const SDK_OUTPUT_ERROR =
  /^(?:MCP error -\d+: )*(?:Output validation error|Invalid structured content for tool|Tool \S+ has an output schema but no structured)/;
const SDK_RESULT_ERROR = /^(?:MCP error -\d+: )*Invalid tools\/call result/;

/** What JavaScript, Python and Go say of a mistake in a program. Node's "TypeError: fetch failed" is none. */
const EXCEPTION =
  /Cannot (?:read|set|destructure|convert) (?:propert|undefined)|\w is not (?:a function|a constructor|iterable)|(?:^|: )(?:name ')?[\w$]+'? is not defined\s*$|before initialization\s*$|Maximum call stack|object (?:has no attribute|is not (?:subscriptable|callable|iterable))|unsupported operand type|unexpected keyword argument '\w+'\s*$|nil pointer dereference/;

export const notChecked = (reason: string, code?: CallRecord['code']): CallOutcome => ({
  status: 'not-checked',
  reason,
  ...(code && { code }),
});

/** What a server said in place of a result. */
export const errorWords = (reply: Reply): string =>
  reply.kind === 'error' ? reply.message : reply.kind === 'result' && reply.result.isError ? textOf(reply.result) : '';

/** Checks the answer to a call with made-up arguments. A refusal proves nothing either way. */
export async function checkCallReply(
  session: Session,
  method: string,
  label: string,
  reply: Reply,
  tool?: Tool,
): Promise<CallOutcome> {
  const { ledger, run } = session;
  const fail = (check: CheckId, message: string, detail?: readonly string[]): CallOutcome => {
    const cause = check === 'capability-not-served' ? method : label;
    ledger.fail(check, 'error', message, { subject: tool?.name, cause, detail });
    ledger.method(method, 'fail', message);
    return { status: 'fail', reason: message };
  };
  if (reply.kind === 'silent') return notChecked('it took too long', 'timed-out');
  if (reply.kind === 'unusable') return { status: 'fail', reason: 'its reply cannot be read' };
  if (reply.kind === 'error' || reply.result.isError === true) {
    const words = errorWords(reply);
    const detail = [run.quote(words, 300)];
    if (SDK_OUTPUT_ERROR.test(words))
      return fail('output-mismatch', `The result of ${label} breaks its outputSchema`, detail);
    if (SDK_RESULT_ERROR.test(words)) return fail('invalid-result', `The result of ${label} is malformed`, detail);
    if (reply.kind === 'error' && reply.code === CODES.methodNotFound && /^method not found/i.test(words)) {
      return fail(
        'capability-not-served',
        `The server lists what it does not serve: ${method} got ${session.describe(reply)}`,
      );
    }
    if (reply.kind === 'result') await checkResultShape(session, method, reply.result, label);
    // Further down, a long error is likely to quote a program that the tool ran for us.
    if (tool && EXCEPTION.test(words.slice(0, 300)))
      return { status: 'fail', code: 'threw', reason: run.quote(words, 200) };
    return notChecked(`refused: ${reply.kind === 'error' ? session.describe(reply) : run.quote(words)}`, 'refused');
  }

  const { result } = reply;
  if (session.modern && result.resultType === 'input_required') {
    const wanted = wantedInput(result);
    if (wanted === undefined && result.requestState !== undefined)
      return notChecked('it asked again and again for a retry');
    return fail(
      'input-required',
      `The server answered ${label} by asking for ${run.quote(wanted)}, which the client did not offer`,
    );
  }
  if (!(await checkResultShape(session, method, result, label)))
    return { status: 'fail', reason: 'its result is malformed' };
  checkImages(session, label, result, tool?.name);
  if (!tool) return { status: 'pass' };
  checkResultText(session, tool, label, result);
  if (tool.outputSchema === undefined || !applies('output-mismatch', run.transport, session.revision))
    return { status: 'pass' };
  if (result.structuredContent === undefined) {
    return fail(
      'output-mismatch',
      `The result of ${label} has no structuredContent, although the tool has an outputSchema`,
    );
  }
  const fit = await fits(tool.outputSchema, result.structuredContent);
  if (fit.kind === 'breaks') {
    const detail = fit.problems.map((problem) => run.quote(problem, 200));
    return fail('output-mismatch', `The result of ${label} breaks its outputSchema`, detail);
  }
  if (fit.kind === 'fits') {
    ledger.pass('output-mismatch');
    return { status: 'pass' };
  }
  ledger.skip('output-mismatch', run.quote(fit.reason));
  return notChecked(run.quote(fit.reason));
}

function checkResultText(
  { ledger, revision }: Session,
  { name: subject }: Tool,
  label: string,
  result: JsonObject,
): void {
  const text = textOf(result);
  const structured = result.structuredContent === undefined ? undefined : JSON.stringify(result.structuredContent);
  const size = Math.max(text.length, structured?.length ?? 0);
  if (size > RESULT_CHARACTERS) {
    const message = `The result of ${label} is about ${Math.round(size / 4000)},000 tokens; clients cut or refuse one above 25,000`;
    ledger.fail('oversized-result', 'warning', message, { subject });
  } else ledger.pass('oversized-result');
  if (structured === undefined || revision < '2025-06-18') return;
  // Any text will do: a summary serves an older client's model as well as the JSON would.
  if (text !== '' || listOf(result.content).length > 0) ledger.pass('structured-text');
  else {
    const message = `The result of ${label} has structuredContent but no text, so some clients show the model nothing`;
    ledger.fail('structured-text', 'warning', message, { subject });
  }
}
