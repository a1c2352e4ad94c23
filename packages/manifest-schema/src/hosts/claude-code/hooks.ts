import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { COMMON_EVENTS, type HookDialect, readHookEvents, refuseUnwrapped } from '../../hooks.ts';
import type { Hook } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { requireKey } from '../../shape.ts';
import { filesRun, shellCommands } from '../../shell-words.ts';
import { jsonParts } from './parts.ts';

export const DIALECT: HookDialect = {
  events: [
    ...COMMON_EVENTS,
    ...['Setup', 'InstructionsLoaded', 'UserPromptExpansion', 'MessageDisplay', 'PostToolUseFailure', 'PostToolBatch'],
    ...['PermissionDenied', 'Notification', 'TaskCreated', 'TaskCompleted', 'StopFailure', 'TeammateIdle'],
    ...['ConfigChange', 'CwdChanged', 'DirectoryAdded', 'FileChanged', 'WorktreeCreate', 'WorktreeRemove'],
    ...['Elicitation', 'ElicitationResult'],
  ],
  handlers: {
    command: ['command'],
    http: ['url'],
    mcp_tool: ['server', 'tool'],
    prompt: ['prompt'],
    agent: ['prompt'],
  },

  handlerTypes: { timeout: 'number', async: 'boolean', statusMessage: 'string', args: 'strings' },
  roots: ['CLAUDE_PLUGIN_ROOT'],
  allOrNothing: false,
  pattern: (matcher) => (typeof matcher === 'string' ? matcher : undefined),
  runs: (log, handler) => handler.get('args').present || isExpandable(log, handler.get('command')),
};

/** A shell command gets the host's values only through its environment. */
function isExpandable(log: Problems, { text = '', at }: Field): boolean {
  const [written, key] = /\$\{user_config\.(\w+)\}/.exec(text) ?? [];
  if (key) {
    const fix = `Use "$CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}".`;
    log.add('skip', 'unresolved-placeholder', at, `${written} is refused in a shell command`, fix);
    return false;
  }
  const run = text.includes("'$") ? shellCommands(text).flatMap(filesRun) : [];
  const roots = run.flatMap(({ word }) => /^\$\{?CLAUDE_PLUGIN_ROOT/.exec(word.text) ?? []);
  if (!roots.some((root) => text.includes(`'${root}`))) return true;
  const message = '${CLAUDE_PLUGIN_ROOT} is not replaced inside single quotes';
  log.add('skip', 'unresolved-placeholder', at, message, 'Use double quotes.');
  return false;
}

const DEFAULT = 'hooks/hooks.json';

/** The hooks of the default file, and of what the plugin declares beside it. */
export function loadHooks(log: Problems, files: Snapshot, declared: readonly Field[]): Hook[] {
  const again = files.entry(DEFAULT) && declared.find(({ text }) => text === `./${DEFAULT}` || text === DEFAULT);
  if (again) {
    const message = `${DEFAULT} is loaded by default; older releases of Claude Code fail when it is named again`;
    log.add('objection', 'invalid-hook', again.at, message, 'Remove it from "hooks".');
  }
  return jsonParts(log, files, declared, DEFAULT).flatMap(({ root, inline, loads }) => {
    const hooks = readHooks(log, files, root, inline);
    return loads ? hooks : [];
  });
}

/** A file wraps its events in `hooks`; the manifest's own object must not. */
function readHooks(log: Problems, files: Snapshot, root: Field, inline: boolean): Hook[] {
  const wrapper = root.get('hooks');
  if (inline && wrapper.present) {
    log.add(
      'skip',
      'invalid-hook',
      wrapper.keyAt,
      'hooks in the manifest take no inner "hooks" key, so none is loaded',
      'Put the events directly in the outer "hooks".',
    );
    return [];
  }
  if (inline) return readHookEvents(log, files, root, DIALECT, 'skip');
  if (!wrapper.present && root.get('modules').present) return [];
  const event = wrapper.present ? undefined : root.members().find(({ name }) => DIALECT.events.includes(name));
  if (event) refuseUnwrapped(log, event);
  return !event && requireKey(log, root, 'hooks', 'object', 'skip')
    ? readHookEvents(log, files, wrapper, DIALECT, 'skip')
    : [];
}
