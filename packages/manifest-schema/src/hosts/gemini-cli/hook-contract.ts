// From the documentation and source of Gemini CLI 0.56. It has not been compared with a running Gemini CLI.
import { PLACES } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { PACKAGE, PROJECT, substitute } from '../../words.ts';
import type { HookAnswer, HookContract, HookReading } from '../hook-contract.ts';
import { objectIn, parseObject, spellsRefusal, strayJson, textIn } from '../hook-output.ts';
import * as sample from '../hook-samples.ts';

const PLACEHOLDERS: Readonly<Record<string, Word>> = {
  extensionPath: PACKAGE,
  workspacePath: PROJECT,
  '/': ['/'],
  pathSeparator: ['/'],
};
const NEVER_BLOCK = ['SessionStart', 'SessionEnd', 'PreCompress', 'Notification', 'BeforeToolSelection'];

const prompt = { prompt: sample.PROMPT };
const request = { llm_request: { model: 'gemini', messages: [{ role: 'user', content: sample.PROMPT }], config: {} } };
const candidates = [{ content: { role: 'model', parts: [sample.REPLY] }, finishReason: 'STOP' }];
const [file, secret] = [{ file_path: sample.SOURCE_FILE }, { file_path: sample.SECRET_FILE }];
const edit = { old_string: 'Hi', new_string: 'Hello' };
const response = { llmContent: 'Done.', returnDisplay: 'Done.' };

export const hookContract: HookContract = {
  install: ({ name }) => ({ root: `.gemini/extensions/${name}`, data: `.gemini/tmp/${name}` }),
  start({ command, handler: { timeout } = {}, ofProject }) {
    const line = substitute(
      command?.value ?? '',
      /\$\{(extensionPath|workspacePath|\/|pathSeparator)\}/g,
      (_, name = '') => (ofProject ? undefined : PLACEHOLDERS[name]),
    );
    return {
      command: ['/bin/bash'],
      args: [['-c'], line],
      env: {
        ...{ GEMINI_PROJECT_DIR: PROJECT, GEMINI_CWD: PROJECT, CLAUDE_PROJECT_DIR: PROJECT },
        GEMINI_SESSION_ID: [sample.SESSION_ID],
      },
      timeoutMs: typeof timeout === 'number' && timeout > 0 ? timeout : 60_000,
    };
  },
  events: {
    SessionStart: { matches: ['source', 'startup', 'resume', 'clear'] },
    BeforeAgent: { fields: prompt },
    BeforeModel: { fields: request },
    BeforeToolSelection: { fields: request },
    AfterModel: { fields: { ...request, llm_response: { text: sample.REPLY, candidates } } },
    BeforeTool: { role: 'guard', tool: 'call' },
    Notification: { fields: { notification_type: 'ToolPermission', message: 'A tool needs approval', details: {} } },
    AfterTool: { tool: 'result' },
    PreCompress: { matches: ['trigger', 'auto', 'manual'] },
    AfterAgent: { role: 'stop', fields: { ...prompt, prompt_response: sample.REPLY, stop_hook_active: false } },
    SessionEnd: { matches: ['reason', 'exit', 'clear', 'logout', 'other'] },
  },
  tools: [
    {
      name: 'run_shell_command',
      does: 'run',
      input: { command: sample.HARMLESS_COMMAND },
      dangerous: { command: sample.DANGEROUS_COMMAND },
      response,
    },
    {
      name: 'write_file',
      does: 'write',
      input: { ...file, content: sample.SOURCE_TEXT },
      dangerous: { ...secret, content: sample.SECRET_TEXT },
      response,
    },
    { name: 'replace', does: 'write', input: { ...file, ...edit }, dangerous: { ...secret, ...edit }, response },
    { name: 'read_file', input: file, dangerous: secret, response },
  ],
  common: {
    session_id: sample.SESSION_ID,
    transcript_path: `${PLACES.home}/.gemini/tmp/project/chats/session.json`,
    cwd: PLACES.project,
    timestamp: sample.STARTED,
  },
  transcript: () => [
    {
      sessionId: sample.SESSION_ID,
      messages: [
        { type: 'user', content: sample.PROMPT },
        { type: 'gemini', content: sample.REPLY },
      ],
    },
  ],
  read,
};

/** Its "allow" only lets the call go on to the usual question, so nothing is ever approved. */
function read(event: string, { code, stdout, stderr }: HookAnswer): HookReading {
  const text = textIn(stdout) ?? textIn(stderr);
  const output = parseObject(text ?? '');
  const specific = objectIn(output?.hookSpecificOutput);
  const denies = output ? output.decision === 'deny' || output.decision === 'block' : Boolean(text) && (code ?? 0) > 1;
  const blocks = !NEVER_BLOCK.includes(event) && (denies || output?.continue === false);
  return {
    refuses: code === 2 || spellsRefusal(stdout),
    blocks,
    errorExit: code !== 0 && !blocks,
    rewritesInput: event === 'BeforeTool' && specific.tool_input !== undefined,
    context: textIn(specific.additionalContext),
    ...(!output && strayJson(stdout)),
  };
}
