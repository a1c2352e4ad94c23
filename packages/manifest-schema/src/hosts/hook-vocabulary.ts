import type { HostId } from '@plugproof/core';

/** The names and units that one host expects in a hooks file. Authors carry them over from one host to another. */
export interface HookVocabulary {
  /** The events whose matcher is compared with a tool's name. */
  readonly toolEvents: readonly string[];
  /** Its own tools, as far as they are known. A newer release may have more. */
  readonly tools: readonly string[];
  /** The tools of hosts whose plugins it does not load. */
  readonly foreignTools: readonly string[];
  /** A matcher that this accepts is a list of whole names. Any other is a regular expression. */
  readonly nameList?: RegExp;
  readonly timeoutUnit: 'seconds' | 'milliseconds';
}

const CLAUDE_TOOLS = [
  ...['Bash', 'PowerShell', 'Read', 'Write', 'Edit', 'MultiEdit', 'NotebookEdit', 'Glob', 'Grep', 'WebFetch'],
  ...['WebSearch', 'Agent', 'Task', 'Skill', 'TodoWrite', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'],
  ...['TaskCreate', 'TaskUpdate', 'SendMessage', 'ToolSearch'],
];
const GEMINI_TOOLS = [
  ...['run_shell_command', 'read_file', 'read_many_files', 'write_file', 'replace', 'glob', 'grep_search'],
  ...['list_directory', 'web_fetch', 'google_web_search', 'write_todos', 'activate_skill', 'ask_user'],
];

export const HOOK_VOCABULARY: Readonly<Partial<Record<HostId, HookVocabulary>>> = {
  'claude-code': {
    toolEvents: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PermissionRequest', 'PermissionDenied'],
    tools: CLAUDE_TOOLS,
    foreignTools: GEMINI_TOOLS,
    nameList: /^[\w ,|-]+$/,
    timeoutUnit: 'seconds',
  },
  codex: {
    toolEvents: ['PreToolUse', 'PostToolUse', 'PermissionRequest'],
    tools: ['Bash', 'apply_patch', 'Write', 'Edit', 'spawn_agent', 'Agent'],
    foreignTools: ['run_shell_command'],
    nameList: /^[\w|]+$/,
    timeoutUnit: 'seconds',
  },
  'gemini-cli': {
    toolEvents: ['BeforeTool', 'AfterTool'],
    tools: GEMINI_TOOLS,
    foreignTools: CLAUDE_TOOLS,
    timeoutUnit: 'milliseconds',
  },
};

/** Hosts that name events in one way, and the files that show that a package is meant for one of them. */
const NAMINGS = [
  { of: 'Claude Code and Codex', markers: ['.claude-plugin', '.codex-plugin'] },
  { of: 'Gemini CLI', markers: ['gemini-extension.json'] },
  { of: 'Cursor', markers: ['.cursor-plugin'] },
  { of: 'Copilot', markers: ['.github/plugin', '.plugin', 'plugin.json'] },
];

/** Each row is one moment in a turn, with its names in the order of `NAMINGS`. */
const SAME_EVENTS: readonly (readonly (readonly string[])[])[] = [
  [['PreToolUse'], ['BeforeTool'], ['beforeShellExecution', 'beforeMCPExecution', 'beforeReadFile']],
  [['PostToolUse'], ['AfterTool'], ['afterShellExecution', 'afterMCPExecution', 'afterFileEdit']],
  [['UserPromptSubmit'], ['BeforeAgent'], ['beforeSubmitPrompt'], ['userPromptSubmitted']],
  [['Stop'], ['AfterAgent'], ['afterAgentResponse'], ['agentStop']],
  [['PreCompact'], ['PreCompress']],
  [['PreModelRequest'], ['BeforeModel']],
  [['PostModelRequest'], ['AfterModel']],
];

/** Whose name for an event this is, and what a host that knows only `events` calls it. */
export function foreignEvent(name: string, events: readonly string[]) {
  const row = SAME_EVENTS.find((names) => names.flat().includes(name));
  const naming = NAMINGS[row?.findIndex((names) => names.includes(name)) ?? -1];
  const own = row?.flat().find((other) => events.includes(other));
  return naming && own ? { ...naming, own } : undefined;
}
