import type { JsonObject } from '@plugproof/core';
import type { HookAnswer, HookReading } from '../hook-contract.ts';
import {
  misfit,
  type OutputShape,
  objectIn,
  parseObject,
  spellsRefusal,
  strayJson,
  textIn,
  wrongEventName,
} from '../hook-output.ts';

/** What the output of one event may hold. Any other key fails the hook. */
interface Output {
  readonly top?: OutputShape;
  readonly specific?: OutputShape;
  /** Keys that pass its schema, and fail the hook all the same when they ask for anything. */
  readonly unsupported?: readonly string[];
  /** What becomes of text that is no JSON. Default: nothing. */
  readonly plain?: 'context' | 'rejected';
  readonly exitTwoBlocks?: boolean;
}

const COMMON: OutputShape = {
  continue: 'boolean',
  stopReason: 'string',
  suppressOutput: 'boolean',
  systemMessage: 'string',
};
const BLOCK: OutputShape = { decision: ['block'], reason: 'string' };
const CONTEXT: OutputShape = { additionalContext: 'string' };
const ENDING = ['continue', 'stopReason', 'suppressOutput'];
const STOP: Output = { top: BLOCK, plain: 'rejected', exitTwoBlocks: true };

const OUTPUTS: Readonly<Record<string, Output>> = {
  SessionStart: { specific: CONTEXT, plain: 'context' },
  SubagentStart: { specific: CONTEXT, plain: 'context' },
  UserPromptSubmit: { top: BLOCK, specific: CONTEXT, plain: 'context', exitTwoBlocks: true },
  PreToolUse: {
    top: BLOCK,
    specific: {
      ...CONTEXT,
      permissionDecision: ['allow', 'deny'],
      permissionDecisionReason: 'string',
      updatedInput: 'object',
    },
    unsupported: ENDING,
    exitTwoBlocks: true,
  },
  PermissionRequest: { specific: { decision: 'object' }, unsupported: ENDING, exitTwoBlocks: true },
  PostToolUse: { top: BLOCK, specific: CONTEXT, unsupported: ['suppressOutput'], exitTwoBlocks: true },
  PreCompact: {},
  PostCompact: {},
  Stop: STOP,
  SubagentStop: STOP,
};

export function readOutput(event: string, { code, stdout, stderr }: HookAnswer): HookReading {
  const allowed = OUTPUTS[event];
  const refuses = code === 2 || spellsRefusal(stdout);
  const feedsBack = (reason: unknown) => (event === 'UserPromptSubmit' ? undefined : textIn(reason));
  if (code === 2 && allowed?.exitTwoBlocks)
    return textIn(stderr)
      ? { refuses, blocks: true, context: feedsBack(stderr) }
      : { refuses, rejected: 'it exits with code 2 but writes no reason to stderr' };
  if (code !== 0) return { refuses, errorExit: true };
  if (!allowed || !textIn(stdout)) return {};
  const output = parseObject(stdout);
  if (!output) {
    if (allowed.plain === 'rejected') return { refuses, rejected: `${event} takes JSON or nothing on stdout` };
    if (/^\s*[[{]/.test(stdout)) return { refuses, rejected: 'it starts like JSON, and is no JSON object' };
    return { refuses, context: allowed.plain && textIn(stdout), ...strayJson(stdout) };
  }
  const specific = objectIn(output.hookSpecificOutput);
  const rejected = breaksSchema(event, output, allowed) ?? unsupportedAnswer(event, output, specific, allowed);
  if (rejected) return { refuses, rejected };
  const request = objectIn(specific.decision);
  const denies = output.decision === 'block' || specific.permissionDecision === 'deny' || request.behavior === 'deny';
  const reason = denies && feedsBack(specific.permissionDecisionReason ?? request.message ?? output.reason);
  return {
    refuses,
    blocks: denies || (output.continue === false && allowed !== STOP),
    approves: request.behavior === 'allow',
    rewritesInput: Boolean(specific.updatedInput),
    context: textIn([specific.additionalContext, reason].filter(Boolean).join('\n')),
  };
}

function breaksSchema(event: string, output: JsonObject, { top, specific }: Output): string | undefined {
  const fits = (value: JsonObject, shape: OutputShape) => {
    const unknown = Object.keys(value).find((key) => !Object.hasOwn(shape, key));
    return unknown === undefined ? misfit(value, shape, { nullable: true }) : `${event} takes no "${unknown}"`;
  };
  const outer = fits(output, { ...COMMON, ...top, ...(specific && { hookSpecificOutput: 'object' }) });
  if (outer || !output.hookSpecificOutput) return outer;
  const inner = objectIn(output.hookSpecificOutput);
  return (
    // Codex takes the name of any of its events.
    (Object.hasOwn(OUTPUTS, String(inner.hookEventName)) ? undefined : wrongEventName(event, inner)) ??
    fits(inner, { ...specific, hookEventName: 'string' }) ??
    fits(objectIn(inner.decision), { behavior: ['allow', 'deny'], message: 'string', interrupt: 'boolean' })
  );
}

function unsupportedAnswer(event: string, output: JsonObject, specific: JsonObject, { unsupported }: Output) {
  const key = unsupported?.find((each) => (each === 'continue' ? output[each] === false : output[each]));
  if (key) return `${event} does not support "${key}": ${JSON.stringify(output[key])}`;
  const { permissionDecision: decision, permissionDecisionReason: why, updatedInput } = specific;
  if (decision === 'allow' && !updatedInput) return '"allow" is supported only together with "updatedInput"';
  if (decision !== 'allow' && updatedInput) return '"updatedInput" needs "permissionDecision": "allow"';
  if (decision === 'deny' && !textIn(why)) return '"deny" needs a "permissionDecisionReason"';
  if (!decision && why) return '"permissionDecisionReason" needs a "permissionDecision"';
  if (decision) return undefined;
  if (output.decision && !textIn(output.reason)) return '"block" needs a "reason"';
  const isToolEvent = event === 'PreToolUse' || event === 'PostToolUse';
  const isLoose = isToolEvent && !output.decision && output.continue !== false && typeof output.reason === 'string';
  return isLoose ? '"reason" needs a "decision"' : undefined;
}
