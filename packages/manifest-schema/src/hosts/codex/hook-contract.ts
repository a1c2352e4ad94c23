// Seen on Codex 0.177.3.
import { PLACES } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { DATA, PACKAGE, substitute } from '../../words.ts';
import type { HookContract } from '../hook-contract.ts';
import * as sample from '../hook-samples.ts';
import { readOutput } from './hook-output.ts';

const FOLDERS: Readonly<Record<string, Word>> = {
  CLAUDE_PLUGIN_ROOT: PACKAGE,
  CLAUDE_PLUGIN_DATA: DATA,
  PLUGIN_ROOT: PACKAGE,
  PLUGIN_DATA: DATA,
};
const TRANSCRIPT = `${PLACES.home}/.codex/sessions/2026/01/05/rollout-${sample.SESSION_ID}.jsonl`;

const turn = { turn_id: 't1' };
const call = { ...turn, tool_use_id: 'call_1' };
const stop = { ...turn, stop_hook_active: false, last_assistant_message: sample.REPLY };
const request = { ...turn, kind: 'turn', request_id: 'r1', attempt_number: 1 };
const agentType = ['agent_type', 'default'] as const;
const trigger = ['trigger', 'auto', 'manual'] as const;

const patch = (file: string) => ({
  command: `*** Begin Patch\n*** Update File: ${file}\n@@\n-Hi\n+Hello\n*** End Patch\n`,
});
const message = (role: string, type: string, text: string) => ({
  timestamp: sample.STARTED,
  type: 'response_item',
  payload: { type: 'message', role, content: [{ type, text }] },
});

export const hookContract: HookContract = {
  install: ({ marketplace, name, version }) => ({
    root: `.codex/plugins/cache/${marketplace}/${name}/${version}`,
    data: `.codex/plugins/data/${name}-${marketplace}`,
  }),
  start({ event, command, handler: { timeout, async } = {}, ofProject }) {
    const env = ofProject ? {} : FOLDERS;
    const line = substitute(command?.value ?? '', /\$\{(\w*PLUGIN_\w+)\}/g, (_, name = '') => env[name]);
    const seconds = typeof timeout === 'number' ? Math.max(1, timeout) : event === 'SessionEnd' ? 1 : 600;
    return { command: ['/bin/bash'], args: [['-c'], line], env, timeoutMs: seconds * 1000, background: async === true };
  },
  events: {
    SessionStart: { matches: ['source', 'startup', 'resume', 'clear', 'compact', 'fork'], onlyThose: true },
    UserPromptSubmit: { fields: { ...turn, prompt: sample.PROMPT } },
    PreModelRequest: { fields: request },
    PostModelRequest: { fields: { ...request, status: 'completed', error: null, token_usage: null } },
    PreToolUse: { role: 'guard', tool: 'call', fields: call },
    PermissionRequest: { role: 'guard', tool: 'call', fields: turn },
    PostToolUse: { tool: 'result', fields: call },
    SubagentStart: { matches: agentType, fields: { ...turn, agent_id: 'a1' } },
    SubagentStop: {
      role: 'stop',
      matches: agentType,
      fields: { ...stop, agent_id: 'a1', agent_transcript_path: TRANSCRIPT },
    },
    PreCompact: { matches: trigger, fields: turn },
    PostCompact: { matches: trigger, fields: turn },
    Interrupt: { fields: turn },
    Stop: { role: 'stop', fields: stop },
    SessionEnd: { matches: ['reason', 'other'] },
  },
  tools: [
    {
      name: 'Bash',
      does: 'run',
      input: { command: sample.HARMLESS_COMMAND },
      dangerous: { command: sample.DANGEROUS_COMMAND },
      response: 'greet.js\ngreet.py\n',
    },
    {
      name: 'apply_patch',
      aliases: ['Write', 'Edit'],
      does: 'write',
      input: patch(sample.SOURCE_FILE),
      dangerous: patch(sample.SECRET_FILE),
      response: 'Success. Updated the following files:\nM src/greet.js\n',
    },
  ],
  common: {
    ...{ session_id: sample.SESSION_ID, transcript_path: TRANSCRIPT, cwd: PLACES.project },
    ...{ model: 'gpt-5', permission_mode: 'default' },
  },
  transcript: () => [
    { timestamp: sample.STARTED, type: 'session_meta', payload: { id: sample.SESSION_ID, cwd: PLACES.project } },
    message('user', 'input_text', sample.PROMPT),
    message('assistant', 'output_text', sample.REPLY),
  ],
  read: readOutput,
};
