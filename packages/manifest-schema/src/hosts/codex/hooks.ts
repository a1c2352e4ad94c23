import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { COMMON_EVENTS, type HookDialect, readHookEvents, refuseUnwrapped } from '../../hooks.ts';
import type { Hook } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { expectTypes, quote } from '../../shape.ts';
import { partObjects } from './parts.ts';

export const DIALECT: HookDialect = {
  events: [...COMMON_EVENTS, 'Interrupt', 'PreModelRequest', 'PostModelRequest'],
  handlers: { command: ['command'], mcp_tool: ['server', 'tool'], prompt: [], agent: [] },

  handlerTypes: { timeout: 'count', async: 'boolean', statusMessage: 'string' },
  roots: ['CLAUDE_PLUGIN_ROOT', 'PLUGIN_ROOT'],
  allOrNothing: true,
  // Its expressions may start with flags, and cannot look around.
  pattern: (matcher) => (/\(\?<?[=!]/.test(String(matcher)) ? undefined : String(matcher).replace(/^\(\?[a-z]+\)/, '')),
  runs(log, handler) {
    const [type, args] = [handler.get('type'), handler.get('args')];
    if (type.text === 'prompt' || type.text === 'agent') {
      log.add('skip', 'invalid-hook', type.at, `hooks of type "${type.text}" are not run`, 'Use a "command" hook.');
      return false;
    }
    const message = '"args" is ignored, so the command runs without them';
    if (type.text === 'command' && args.items().length > 0)
      log.add('skip', 'ignored-field', args.keyAt, message, 'Put the whole line in "command".');
    return true;
  },
};

/** The hooks that a manifest's field holds or names, or else those of the default file. */
export const loadHooks = (log: Problems, files: Snapshot, field: Field): Hook[] =>
  partObjects(log, files, field, ['string', 'strings', 'object'], 'hooks/hooks.json').flatMap(({ root, loads }) => {
    const hooks = readHooks(log, files, root);
    return loads ? hooks : [];
  });

/** A hooks file, or the same object inside the manifest. */
export function readHooks(log: Problems, files: Snapshot, root: Field, dialect = DIALECT): Hook[] {
  const extra = root.members().find(({ name }) => name !== 'hooks' && name !== 'description');
  if (extra && DIALECT.events.includes(extra.name)) {
    refuseUnwrapped(log, extra);
  } else if (extra) {
    log.add(
      'skip',
      'unknown-key',
      extra.keyAt,
      `${quote(extra.name)} is not a known key, so no hook here is loaded`,
      'Keep only "hooks" and "description" at the top.',
    );
  }
  // An empty list is refused too, but then no hook is lost.
  const { value } = root.get('hooks');
  const effect = Array.isArray(value) && value.length === 0 ? 'objection' : 'skip';
  const sound = expectTypes(log, root, { hooks: 'object', description: 'string' }, effect, { nullable: true });
  const hooks = readHookEvents(log, files, root.get('hooks'), dialect, 'skip');
  return sound && !extra ? hooks : [];
}
