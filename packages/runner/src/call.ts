import { digestOf, LIMITS, NO_AUDIT, nestsDeeper, reasonOf, type Tool, valueAt } from '@plugproof/core';
import { isFatal, type Obstacle } from './catalog.ts';
import { answerOf, errorAnswer, type ToolAnswer } from './result.ts';
import type { RunnerOptions, ToolClient } from './types.ts';

export interface Call {
  readonly step: string;
  readonly server: string;
  readonly client: ToolClient;
  readonly tool: Tool;
  readonly args: unknown;
}

/** Sends a call and logs it. Only one that got no answer is sent again, once, and only if that can do no harm. */
export async function send(
  call: Call,
  hide: <T>(value: T) => T,
  options: RunnerOptions,
): Promise<ToolAnswer | Obstacle> {
  const { step, server, tool, args } = call;
  const attempts = tool.annotations?.idempotentHint === true || tool.annotations?.readOnlyHint === true ? 2 : 1;
  for (let attempt = 1; ; attempt++) {
    options.signal?.throwIfAborted();
    const outcome = await sendOnce(call);
    const answered = 'raw' in outcome;
    (options.audit ?? NO_AUDIT).record('call', {
      outcome: answered && !outcome.isError ? 'ok' : 'failed',
      step,
      server,
      tool: tool.name,
      attempt,
      argsDigest: digestOf(args),
      ...(answered ? { resultDigest: digestOf(outcome.raw) } : { reason: hide(outcome.reason) }),
      payload: hide({ args, result: answered ? outcome.raw : undefined }),
    });
    options.signal?.throwIfAborted();
    if (answered || attempt === attempts) return outcome;
  }
}

async function sendOnce({ client, tool, args }: Call): Promise<ToolAnswer | Obstacle> {
  try {
    const raw = await client.callTool(tool.name, args);
    if (!nestsDeeper(raw, LIMITS.nesting)) return answerOf(raw);
    return { kind: 'failed', reason: `the result nests deeper than the limit of ${LIMITS.nesting}` };
  } catch (error) {
    const code = valueAt(error, '/code');
    if (typeof code === 'number') return errorAnswer(code, reasonOf(error));
    if (isFatal(error) && code !== 'aborted') throw error;
    return { kind: 'failed', reason: reasonOf(error) };
  }
}
