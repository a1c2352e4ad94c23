import { type JsonObject, PLACES } from '@plugproof/core';
import type { HookEvent, ToolSample } from '../hook-contract.ts';
import * as sample from '../hook-samples.ts';

export const TRANSCRIPT = `${PLACES.home}/.claude/projects/project/${sample.SESSION_ID}.jsonl`;

const call = { tool_use_id: 'toolu_01' };
const stop = { stop_hook_active: false, last_assistant_message: sample.REPLY };
const agent = { agent_id: 'a1b2c3d' };
const agentType = ['agent_type', 'general-purpose', 'Explore', 'Plan'] as const;
const team = { teammate_name: 'tester', team_name: 'greeter' };
const task = { task_id: '1', task_subject: 'Test the greeting', task_description: sample.PROMPT, ...team };
const form = { mode: 'form', elicitation_id: 'e1' };
const readme = { file_path: `${PLACES.project}/README.md` };

export const EVENTS: Readonly<Record<string, HookEvent>> = {
  Setup: { matches: ['trigger', 'init', 'maintenance'], onlyThose: true },
  SessionStart: { matches: ['source', 'startup', 'resume', 'clear', 'compact', 'fork'], onlyThose: true },
  InstructionsLoaded: { matches: ['load_reason', 'session_start'], fields: { ...readme, memory_type: 'Project' } },
  UserPromptSubmit: { fields: { prompt: sample.PROMPT } },
  UserPromptExpansion: {
    matches: ['command_name', 'review'],
    fields: { expansion_type: 'slash_command', command_args: '', command_source: 'plugin', prompt: '/review' },
  },
  PreToolUse: { role: 'guard', tool: 'call', fields: call },
  PermissionRequest: { role: 'guard', tool: 'call', fields: { permission_suggestions: [] } },
  PermissionDenied: { tool: 'call', fields: { ...call, reason: 'Denied' } },
  PostToolUse: { tool: 'result', fields: { ...call, duration_ms: 12 } },
  PostToolUseFailure: { tool: 'call', fields: { ...call, error: 'Exit code 1', is_interrupt: false } },
  PostToolBatch: { fields: { tool_calls: [{ ...call, tool_name: 'Read', tool_input: readme, tool_response: '' }] } },
  MessageDisplay: { fields: { turn_id: 't1', message_id: 'm1', index: 0, final: true, delta: sample.REPLY } },
  Notification: {
    matches: ['notification_type', 'permission_prompt', 'idle_prompt'],
    fields: { message: 'Claude needs your permission', title: 'Claude Code' },
  },
  SubagentStart: { matches: agentType, fields: agent },
  SubagentStop: { role: 'stop', matches: agentType, fields: { ...agent, ...stop, agent_transcript_path: TRANSCRIPT } },
  TaskCreated: { fields: task },
  TaskCompleted: { fields: task },
  TeammateIdle: { fields: team },
  ConfigChange: { matches: ['source', 'project_settings'], fields: readme },
  CwdChanged: { fields: { old_cwd: PLACES.home, new_cwd: PLACES.project } },
  DirectoryAdded: { matches: ['source', 'slash_command'], fields: { directory: PLACES.project } },
  FileChanged: { fields: { ...readme, event: 'change' } },
  WorktreeCreate: { fields: { name: 'feature' } },
  WorktreeRemove: { fields: { worktree_path: `${PLACES.project}/.claude/worktrees/feature` } },
  Elicitation: {
    matches: ['mcp_server_name', 'notes'],
    fields: { ...form, message: 'Which note?', requested_schema: { type: 'object', properties: {} } },
  },
  ElicitationResult: { matches: ['mcp_server_name', 'notes'], fields: { ...form, action: 'accept', content: {} } },
  PreCompact: { matches: ['trigger', 'auto', 'manual'], onlyThose: true, fields: { custom_instructions: '' } },
  PostCompact: { matches: ['trigger', 'auto', 'manual'], onlyThose: true, fields: { compact_summary: sample.REPLY } },
  Stop: { role: 'stop', fields: { ...stop, background_tasks: [], session_crons: [] } },
  StopFailure: { matches: ['error', 'rate_limit'], fields: { last_assistant_message: 'API Error' } },
  SessionEnd: { matches: ['reason', 'prompt_input_exit', 'other', 'clear', 'logout'] },
};

const file = { file_path: sample.SOURCE_FILE };
const secret = { file_path: sample.SECRET_FILE };
const edit = { old_string: 'Hi', new_string: 'Hello' };
const written = { filePath: sample.SOURCE_FILE, structuredPatch: [] };
const found = { filenames: [sample.SOURCE_FILE], numFiles: 1 };
const subagent = { description: 'Find tests', prompt: 'Find the tests.', subagent_type: 'general-purpose' };
const todos = [{ content: 'Add a test', status: 'in_progress', activeForm: 'Adding a test' }];
const questions = [{ question: 'Which file?', header: 'File', options: [], multiSelect: false }];

export const TOOLS: readonly ToolSample[] = [
  {
    name: 'Bash',
    does: 'run',
    input: { command: sample.HARMLESS_COMMAND, description: 'List the sources' },
    dangerous: { command: sample.DANGEROUS_COMMAND, description: 'Clean up' },
    response: { stdout: 'greet.js\ngreet.py', stderr: '', interrupted: false, isImage: false },
  },
  {
    name: 'Write',
    does: 'write',
    input: { ...file, content: sample.SOURCE_TEXT },
    dangerous: { ...secret, content: sample.SECRET_TEXT },
    response: { ...written, type: 'update', content: sample.SOURCE_TEXT },
  },
  { name: 'Edit', does: 'write', input: { ...file, ...edit }, dangerous: { ...secret, ...edit }, response: written },
  { name: 'MultiEdit', does: 'write', input: { ...file, edits: [edit] }, response: written },
  {
    name: 'Read',
    input: file,
    dangerous: secret,
    response: { type: 'text', file: { filePath: sample.SOURCE_FILE, content: sample.SOURCE_TEXT, numLines: 1 } },
  },
  { name: 'Grep', input: { pattern: 'greet' }, response: found },
  { name: 'Glob', input: { pattern: 'src/*.js' }, response: found },
  { name: 'WebFetch', input: { url: 'https://docs.invalid/', prompt: 'Summarise.' }, response: { result: 'Docs.' } },
  { name: 'WebSearch', input: { query: 'node test runner' }, response: { results: [] } },
  { name: 'Agent', aliases: ['Task'], input: subagent, response: { content: [{ type: 'text', text: 'None.' }] } },
  { name: 'Skill', input: { skill: 'review' }, response: { success: true, commandName: 'review' } },
  { name: 'TodoWrite', input: { todos }, response: { oldTodos: [], newTodos: todos } },
  { name: 'ExitPlanMode', input: { plan: '1. Add a test.' }, response: { plan: '1. Add a test.' } },
  { name: 'AskUserQuestion', input: { questions }, response: { questions, answers: {} } },
];

const entry = (type: string, uuid: string, parentUuid: string | null, content: unknown): JsonObject => ({
  ...{ type, uuid, parentUuid, sessionId: sample.SESSION_ID, cwd: PLACES.project, timestamp: sample.STARTED },
  message: { role: type, content, ...(type === 'assistant' && { usage: { input_tokens: 900, output_tokens: 40 } }) },
});

export const transcript = (): JsonObject[] => [
  entry('user', 'u1', null, sample.PROMPT),
  entry('assistant', 'a1', 'u1', [{ type: 'tool_use', id: 'toolu_00', name: 'Read', input: file }]),
  entry('user', 'u2', 'a1', [{ type: 'tool_result', tool_use_id: 'toolu_00', content: sample.SOURCE_TEXT }]),
  entry('assistant', 'a2', 'u2', [{ type: 'text', text: sample.REPLY }]),
];
