import type { JsonObject } from '@plugproof/core';
import { type HookAnswer, type HookReading, INLINE_SHELL } from '../hook-contract.ts';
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

const TOP: OutputShape = {
  continue: 'boolean',
  suppressOutput: 'boolean',
  stopReason: 'string',
  decision: ['approve', 'block'],
  reason: 'string',
  systemMessage: 'string',
  hookSpecificOutput: 'object',
};
const SPECIFIC: Readonly<Record<string, OutputShape>> = {
  PreToolUse: {
    permissionDecision: ['allow', 'deny', 'ask', 'defer'],
    permissionDecisionReason: 'string',
    updatedInput: 'object',
  },
  PermissionRequest: { decision: 'object' },
};

/** Events whose standard output is not read as an answer. */
const UNREAD = ['WorktreeCreate', 'WorktreeRemove', 'StopFailure', 'InstructionsLoaded'];
const NO_SPECIFIC_OUTPUT = ['PreCompact', 'SessionEnd'];
const PLAIN_CONTEXT = ['SessionStart', 'UserPromptSubmit', 'UserPromptExpansion'];
/** After these, the reason for a block is given to the model. */
const FEEDS_BACK = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'SubagentStop'];
const CAN_BLOCK = [
  ...FEEDS_BACK,
  ...['UserPromptSubmit', 'UserPromptExpansion', 'PostToolBatch', 'TeammateIdle', 'TaskCreated', 'TaskCompleted'],
  ...['ConfigChange', 'PreCompact', 'Elicitation', 'ElicitationResult'],
];
/** A longer text is put in a file, of which the model gets the first part. */
const LONGEST_CONTEXT = 10_000;

export function readOutput(event: string, { code, stdout, stderr }: HookAnswer): HookReading {
  if (event === INLINE_SHELL) return code === 0 ? { context: textIn(stdout + stderr) } : {};
  if (UNREAD.includes(event)) return {};
  const refuses = code === 2 || spellsRefusal(stdout);
  const output = parseObject(stdout);
  const rejected = output && whyRejected(event, output);
  const said = output && !rejected ? readObject(event, output) : undefined;
  if (code === 2 && CAN_BLOCK.includes(event)) {
    const reason = FEEDS_BACK.includes(event) ? textIn(stderr) : undefined;
    return { refuses, blocks: true, context: said?.context ?? reason };
  }
  if (said) return { refuses, ...said };
  if (rejected) return { refuses, rejected };
  if (code !== 0) return { refuses, errorExit: true };
  const context = PLAIN_CONTEXT.includes(event) ? textIn(stdout.slice(0, LONGEST_CONTEXT)) : undefined;
  return { refuses, context, ...strayJson(stdout) };
}

function whyRejected(event: string, output: JsonObject): string | undefined {
  const top = misfit(output, TOP);
  if (top || output.hookSpecificOutput === undefined) return top;
  if (NO_SPECIFIC_OUTPUT.includes(event)) return `${event} takes no "hookSpecificOutput"`;
  const specific = objectIn(output.hookSpecificOutput);
  return (
    wrongEventName(event, specific) ??
    misfit(specific, event === 'PermissionRequest' ? {} : { additionalContext: 'string' }) ??
    misfit(specific, SPECIFIC[event] ?? {}) ??
    (event === 'PermissionRequest' ? misfit(objectIn(specific.decision), { behavior: ['allow', 'deny'] }) : undefined)
  );
}

function readObject(event: string, output: JsonObject): HookReading {
  const specific = objectIn(output.hookSpecificOutput);
  const request = objectIn(specific.decision);
  const legacy = output.decision === 'approve' ? 'allow' : output.decision === 'block' ? 'deny' : undefined;
  const decision =
    event === 'PreToolUse'
      ? (specific.permissionDecision ?? legacy)
      : event === 'PermissionRequest'
        ? request.behavior
        : CAN_BLOCK.includes(event) && legacy === 'deny' && legacy;
  const denies = decision === 'deny';
  const reason = denies && FEEDS_BACK.includes(event) && textIn(specific.permissionDecisionReason ?? output.reason);
  const added = textIn(specific.additionalContext)?.slice(0, LONGEST_CONTEXT);
  const endsRun = output.continue === false && event !== 'Stop' && event !== 'SubagentStop';
  // A hook that serves several hosts prints each one's spelling, so a key is misplaced only if the right one is absent.
  const misplaced = ['additionalContext', 'permissionDecision', 'updatedInput'].find(
    (key) => output[key] && specific[key] === undefined && !(key === 'permissionDecision' && decision),
  );
  return {
    blocks: denies || endsRun,
    approves: decision === 'allow',
    rewritesInput: !denies && (specific.updatedInput ?? request.updatedInput) !== undefined,
    context: textIn([added, reason].filter(Boolean).join('\n')),
    ignored: misplaced && `"${misplaced}" is read only inside "hookSpecificOutput"`,
  };
}
