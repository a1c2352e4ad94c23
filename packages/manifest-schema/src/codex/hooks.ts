import type { Snapshot } from '@plugproof/core';
import type { Field } from '../field.ts';
import { COMMON_EVENTS, type HookDialect, readHookEvents } from '../hooks.ts';
import type { Hook } from '../model.ts';
import type { Problems } from '../problems.ts';
import { expectTypes, quote } from '../shape.ts';

const DIALECT: HookDialect = {
  events: [...COMMON_EVENTS, 'Interrupt', 'PreModelRequest', 'PostModelRequest'],
  handlers: { command: ['command'], mcp_tool: ['server', 'tool'], prompt: [], agent: [] },
  unsupported: ['prompt', 'agent'],
  handlerTypes: { timeout: 'number', async: 'boolean', statusMessage: 'string' },
  roots: ['CLAUDE_PLUGIN_ROOT', 'PLUGIN_ROOT'],
  allOrNothing: true,
};

/** A hooks file, or the same object inside the manifest. */
export function readHooks(log: Problems, files: Snapshot, root: Field): Hook[] {
  const extra = root.members().find(({ name }) => name !== 'hooks' && name !== 'description');
  if (extra && DIALECT.events.includes(extra.name)) {
    log.add(
      'skip',
      'invalid-hook',
      extra.keyAt,
      'the events are not inside a "hooks" key, so none is loaded',
      'Wrap them: { "hooks": { … } }.',
    );
  } else if (extra) {
    log.add(
      'skip',
      'unknown-key',
      extra.keyAt,
      `${quote(extra.name)} is not a known key, so no hook here is loaded`,
      'Keep only "hooks" and "description" at the top.',
    );
  }
  const sound = expectTypes(log, root, { hooks: 'object', description: 'string' }, 'skip', { nullable: true });
  const hooks = readHookEvents(log, files, root.get('hooks'), DIALECT, 'skip');
  return sound && !extra ? hooks : [];
}
