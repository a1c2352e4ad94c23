// From what others have written about Cursor. Its shell, the unit of its time-out and what it does with output that it
// cannot read are not known, so the most lenient shell is used, and no output and no time-out is held against a hook.
import { PLACES } from '@plugproof/core';
import { PACKAGE, PROJECT } from '../../words.ts';
import type { HookContract } from '../hook-contract.ts';
import { parseObject, textIn } from '../hook-output.ts';
import * as sample from '../hook-samples.ts';

const shell = { command: sample.HARMLESS_COMMAND, cwd: PLACES.project };
const mcp = { tool_name: 'search', tool_input: '{}' };
const read = { file_path: sample.SOURCE_FILE, content: sample.SOURCE_TEXT };
const edited = { file_path: sample.SOURCE_FILE, edits: [{ old_string: 'Hi', new_string: 'Hello' }] };
const tool = { tool_name: 'Shell', tool_input: shell, tool_use_id: 'call_1', cwd: PLACES.project };
const session = { session_id: sample.SESSION_ID, is_background_agent: false };
const ended = { status: 'completed', loop_count: 0 };

export const hookContract: HookContract = {
  install: ({ marketplace, name, version }) => ({
    root: `.cursor/plugins/cache/${marketplace}/${name}/${version}`,
    data: `.cursor/plugins/data/${name}`,
  }),
  start: ({ command, ofProject }) => ({
    command: ['/bin/bash'],
    args: [['-c'], [command?.value ?? '']],
    env: {
      ...{ CURSOR_PROJECT_DIR: PROJECT, CLAUDE_PROJECT_DIR: PROJECT },
      ...(!ofProject && { CURSOR_PLUGIN_ROOT: PACKAGE, CLAUDE_PLUGIN_ROOT: PACKAGE }),
    },
    cwd: ofProject ? PROJECT : PACKAGE,
  }),
  events: {
    sessionStart: { fields: { ...session, composer_mode: 'agent' } },
    beforeSubmitPrompt: { fields: { prompt: sample.PROMPT, attachments: [] } },
    preToolUse: { fields: tool },
    beforeShellExecution: { fields: shell },
    afterShellExecution: { fields: { ...shell, output: 'greet.js\n', duration: 12 } },
    beforeMCPExecution: { fields: mcp },
    afterMCPExecution: { fields: { ...mcp, result_json: '{}', duration: 12 } },
    beforeReadFile: { fields: read },
    beforeTabFileRead: { fields: read },
    afterFileEdit: { fields: edited },
    afterTabFileEdit: { fields: edited },
    postToolUse: { fields: { ...tool, tool_output: 'greet.js\n', duration: 12 } },
    postToolUseFailure: { fields: { ...tool, error_message: 'Exit code 1', failure_type: 'error' } },
    subagentStart: { fields: { subagent_type: 'generalPurpose', task: sample.PROMPT } },
    subagentStop: { fields: { subagent_type: 'generalPurpose', ...ended } },
    afterAgentThought: { fields: { text: sample.REPLY } },
    afterAgentResponse: { fields: { text: sample.REPLY } },
    preCompact: { fields: { trigger: 'auto' } },
    stop: { fields: ended },
    sessionEnd: { fields: { ...session, reason: 'completed' } },
  },
  eventsUnconfirmed: true,
  tools: [],
  common: {
    ...{ conversation_id: sample.SESSION_ID, generation_id: 'g1', model: 'default', cursor_version: '2.5.0' },
    ...{ workspace_roots: [PLACES.project], user_email: null },
    transcript_path: `${PLACES.home}/.cursor/projects/project/agent-transcripts/${sample.SESSION_ID}.jsonl`,
  },
  transcript: () => [
    { role: 'user', message: { content: [{ type: 'text', text: sample.PROMPT }] } },
    { role: 'assistant', message: { content: [{ type: 'text', text: sample.REPLY }] } },
  ],
  read(_, { code, stdout }) {
    const output = parseObject(stdout) ?? {};
    return {
      blocks: code === 2 || output.permission === 'deny' || output.continue === false,
      context: textIn(output.additional_context ?? output.agent_message ?? output.followup_message),
    };
  },
};
