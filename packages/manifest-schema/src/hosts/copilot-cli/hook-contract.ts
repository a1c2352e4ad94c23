// How a hook starts was seen on Copilot CLI 1.0.102. Its events and answers are as its documentation has them, so no
// output is held against a hook.
import { type JsonObject, PLACES } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { DATA, PACKAGE, PROJECT, substitute, word } from '../../words.ts';
import type { HookContract, HookEvent } from '../hook-contract.ts';
import { objectIn, parseObject, textIn } from '../hook-output.ts';
import * as sample from '../hook-samples.ts';

const OF_PROJECT = { COPILOT_PROJECT_DIR: PROJECT, CLAUDE_PROJECT_DIR: PROJECT };
const OF_PLUGIN = {
  ...{ PLUGIN_ROOT: PACKAGE, COPILOT_PLUGIN_ROOT: PACKAGE, CLAUDE_PLUGIN_ROOT: PACKAGE },
  ...{ COPILOT_PLUGIN_DATA: DATA, CLAUDE_PLUGIN_DATA: DATA },
};
const TRANSCRIPT = `${PLACES.home}/.copilot/session-state/${sample.SESSION_ID}/events.jsonl`;

const input = { command: sample.HARMLESS_COMMAND };
const call = { toolName: 'bash', toolArgs: JSON.stringify(input) };
const stop = { transcriptPath: TRANSCRIPT, stopReason: 'end_turn' };
const error = { error: { name: 'Error', message: 'The request failed.' }, recoverable: true };
const notice = { notification_type: 'permission_prompt', message: 'A tool needs approval' };
const claudeCall = { tool_name: 'Bash', tool_input: input };
const claudeStop = { stop_reason: 'end_turn', stop_hook_active: false };

/** An event has its own name, with fields in camel case, and most also have Claude Code's, with that host's fields. */
const own = (fields: JsonObject): HookEvent => ({
  fields: { sessionId: sample.SESSION_ID, timestamp: 1_767_603_600_000, ...fields },
});
const claude = (fields: JsonObject): HookEvent => ({ fields: { timestamp: sample.STARTED, ...fields } });

export const hookContract: HookContract = {
  install: ({ marketplace, name }) => ({
    root: `.copilot/installed-plugins/${marketplace}/${name}`,
    data: `.copilot/plugin-data/${marketplace}/${name}`,
  }),
  start({ command, handler = {}, ofProject }) {
    const folders: Readonly<Record<string, Word>> = ofProject ? OF_PROJECT : { ...OF_PROJECT, ...OF_PLUGIN };
    const expand = (text: string) => substitute(text, /\$\{(\w+)\}/g, (_, name = '') => folders[name]);
    const given = Object.entries(objectIn(handler.env)).filter(([name]) => /^\w+$/.test(name));
    const cwd = textIn(handler.cwd);
    const seconds = handler.timeoutSec ?? handler.timeout;
    return {
      command: ['/bin/bash'],
      args: [['-c'], expand(command?.value ?? '')],
      env: { ...folders, ...Object.fromEntries(given.map(([name, value]) => [name, expand(String(value))])) },
      cwd: cwd ? word(/^[/$]/.test(cwd) ? '' : word(PROJECT, '/'), expand(cwd)) : ofProject ? PROJECT : PACKAGE,
      timeoutMs: 1000 * (typeof seconds === 'number' && seconds > 0 ? seconds : 30),
    };
  },
  setsExecuteBit: true,
  events: {
    sessionStart: own({ source: 'new', initialPrompt: sample.PROMPT }),
    SessionStart: claude({ source: 'new', initial_prompt: sample.PROMPT }),
    userPromptSubmitted: own({ prompt: sample.PROMPT }),
    UserPromptSubmit: claude({ prompt: sample.PROMPT }),
    userPromptTransformed: own({ prompt: sample.PROMPT, transformedPrompt: sample.PROMPT }),
    preToolUse: own(call),
    PreToolUse: claude(claudeCall),
    preMcpToolCall: own(call),
    permissionRequest: own(call),
    PermissionRequest: claude(claudeCall),
    postToolUse: own({ ...call, toolResult: { resultType: 'success', textResultForLlm: 'greet.js' } }),
    PostToolUse: claude({ ...claudeCall, tool_result: { result_type: 'success', text_result_for_llm: 'greet.js' } }),
    postToolUseFailure: own({ ...call, error: 'Exit code 1' }),
    PostToolUseFailure: claude({ ...claudeCall, error: 'Exit code 1' }),
    notification: own(notice),
    Notification: claude(notice),
    subagentStart: own({ agentName: 'explore' }),
    SubagentStart: claude({ agent_name: 'explore' }),
    subagentStop: own({ ...stop, agentName: 'explore' }),
    SubagentStop: claude({ ...claudeStop, agent_name: 'explore' }),
    preCompact: own({ transcriptPath: TRANSCRIPT, trigger: 'auto', customInstructions: '' }),
    PreCompact: claude({ trigger: 'auto', custom_instructions: '' }),
    errorOccurred: own(error),
    ErrorOccurred: claude(error),
    postResult: own({}),
    prePRDescription: own({}),
    agentStop: own(stop),
    Stop: claude(claudeStop),
    sessionEnd: own({ reason: 'complete' }),
    SessionEnd: claude({ reason: 'complete' }),
  },
  eventsUnconfirmed: true,
  tools: [],
  common: { session_id: sample.SESSION_ID, transcript_path: TRANSCRIPT, cwd: PLACES.project },
  transcript: () => [
    { type: 'user.message', data: { content: sample.PROMPT } },
    { type: 'assistant.message', data: { content: sample.REPLY } },
  ],
  read(_, { stdout }) {
    const output = parseObject(stdout) ?? {};
    const answer = { ...objectIn(output.hookSpecificOutput), ...output };
    return {
      blocks: answer.permissionDecision === 'deny' || answer.behavior === 'deny' || answer.decision === 'block',
      context: textIn(answer.additionalContext),
    };
  },
};
