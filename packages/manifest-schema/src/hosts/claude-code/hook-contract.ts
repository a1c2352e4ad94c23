// Seen on Claude Code 2.1.358. The events that a scripted turn does not reach are as its documentation has them.
import { PLACES } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { Field } from '../../field.ts';
import type { Hook, Target } from '../../model.ts';
import { parentOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { PACKAGE, PROJECT, substitute, word } from '../../words.ts';
import { type HookContract, type HookStart, INLINE_SHELL } from '../hook-contract.ts';
import { SESSION_ID } from '../hook-samples.ts';
import { EVENTS, TOOLS, TRANSCRIPT, transcript } from './hook-events.ts';
import { readOutput } from './hook-output.ts';
import { ClaudeSubstitution, HOST_VARIABLES } from './placeholders.ts';

const DEFAULT_SECONDS: Readonly<Record<string, number>> = { UserPromptSubmit: 30, MessageDisplay: 10, SessionEnd: 1.5 };

export const hookContract: HookContract = {
  install: ({ marketplace, name, version }) => ({
    root: `.claude/plugins/cache/${marketplace}/${name}/${version}`,
    data: `.claude/plugins/data/${name}-${marketplace}`,
    records: {
      '.claude/plugins/installed_plugins.json': {
        version: 2,
        plugins: { [`${name}@${marketplace}`]: [{ scope: 'user', installPath: PLACES.package, version }] },
      },
      '.claude/settings.json': { enabledPlugins: { [`${name}@${marketplace}`]: true } },
    },
  }),
  start: (hook, target) => (hook.event === INLINE_SHELL ? startInline(hook) : startHook(hook, target)),
  events: EVENTS,
  tools: TOOLS,
  common: { session_id: SESSION_ID, transcript_path: TRANSCRIPT, cwd: PLACES.project, permission_mode: 'default' },
  transcript,
  envFile: { variable: 'CLAUDE_ENV_FILE', events: ['SessionStart', 'Setup', 'CwdChanged', 'FileChanged'] },
  read: readOutput,
};

function startHook({ event, command, handler = {}, ofProject, at }: Hook, { readings }: Target): HookStart {
  const manifest = readings.find(({ format }) => format === 'claude-code')?.manifest;
  const options = ofProject ? [] : new Field(manifest?.value, at.file).get('userConfig').members();
  const substitution = new ClaudeSubstitution(new Problems([]), options);
  const option = (written: string) => substitution.expand({ value: written, at });
  const folders = ofProject ? { CLAUDE_PROJECT_DIR: PROJECT } : HOST_VARIABLES;
  const expand = (text: string) =>
    substitute(text, /\$\{(CLAUDE_\w+|user_config\.\w+)\}/g, (written, name = '') =>
      name.startsWith('user_config.') ? option(written) : folders[name],
    );
  const { args, timeout, shell } = handler;
  const line = command?.value ?? '';
  // With `args` there is no shell. Without, the placeholders are left to the shell, which finds them as variables.
  const [program = [], ...rest] = Array.isArray(args)
    ? [line, ...args.map(String)].map(expand)
    : [shell === 'powershell' ? 'pwsh' : '/bin/sh', '-c', line].map((text) => word(text));
  const ofOptions = options.map(({ name }) => [
    `CLAUDE_PLUGIN_OPTION_${name.toUpperCase()}`,
    option(`\${user_config.${name}}`),
  ]);
  return {
    command: program,
    args: rest,
    env: {
      ...folders,
      CLAUDECODE: ['1'],
      ...Object.fromEntries(ofOptions.filter(([name]) => /^\w+$/.test(String(name)))),
    },
    variables: [...substitution.variables.values()],
    timeoutMs: 1000 * (typeof timeout === 'number' && timeout > 0 ? timeout : (DEFAULT_SECONDS[event] ?? 600)),
    background: handler.async === true || handler.asyncRewake === true,
  };
}

/** The Bash tool runs it. The folders are put in as text and are no variables, and the user typed no arguments. */
function startInline({ command, at, handler }: Hook): HookStart {
  const folder = parentOf(at.file);
  const values: Readonly<Record<string, Word | undefined>> = {
    ...HOST_VARIABLES,
    CLAUDE_SESSION_ID: [SESSION_ID],
    CLAUDE_SKILL_DIR: at.file.endsWith('SKILL.md') ? word(PACKAGE, folder && `/${folder}`) : undefined,
  };
  const line = substitute(command?.value ?? '', /\$\{(CLAUDE_\w+)\}|\$ARGUMENTS(?:\[\d+\])?/g, (_, name) =>
    name === undefined ? [] : values[name],
  );
  const shell = handler?.shell === 'powershell' ? 'pwsh' : '/bin/bash';
  return {
    command: [shell],
    args: [['-c'], line],
    env: { CLAUDECODE: ['1'] },
    programs: word(PACKAGE, '/bin'),
    timeoutMs: 120_000,
  };
}
