import { type Snapshot, suggest } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { checkHookScripts, type HookPlace } from '../../hook-scripts.ts';
import { COMMON_EVENTS, refuseUnwrapped, toHook } from '../../hooks.ts';
import { readJson } from '../../json-file.ts';
import type { Hook, Located } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { expectOneOf, expectType, quote, requireKey } from '../../shape.ts';

const EVENTS = [
  ...['BeforeTool', 'AfterTool', 'BeforeAgent', 'AfterAgent', 'BeforeModel', 'AfterModel', 'BeforeToolSelection'],
  ...['SessionStart', 'SessionEnd', 'PreCompress', 'Notification'],
];
/** Switches that may stand among the events. */
const SETTINGS = ['enabled', 'disabled', 'notifications'];
/** Its names for the events of Claude Code and Codex. */
const COUNTERPARTS = new Map([
  ['PreToolUse', 'BeforeTool'],
  ['PostToolUse', 'AfterTool'],
  ['UserPromptSubmit', 'BeforeAgent'],
  ['Stop', 'AfterAgent'],
  ['PreCompact', 'PreCompress'],
]);
const IN_EXTENSION: HookPlace = { roots: ['extensionPath'], startsInProject: true };

/** The hooks of an extension. */
export function loadHooks(log: Problems, files: Snapshot): Hook[] {
  let root: Field | undefined;
  const loads = log.survives(() => {
    root = readJson(log, files, 'hooks/hooks.json', 'skip');
    const event = root?.members().find(({ name }) => EVENTS.includes(name));
    if (event && !root?.get('hooks').present) refuseUnwrapped(log, event);
    else if (root) requireKey(log, root, 'hooks', 'object', 'skip');
  });
  return root && loads ? readEvents(log, files, root.get('hooks'), IN_EXTENSION) : [];
}

/** Gemini CLI 0.72.0 skips each event, group or handler that it does not understand, and loads the rest. */
export function readEvents(log: Problems, files: Snapshot, events: Field, place: HookPlace): Hook[] {
  refuseEvents(
    log,
    events.members().filter(({ name }) => !EVENTS.includes(name) && !SETTINGS.includes(name)),
  );
  const hooks: Hook[] = [];
  for (const event of events.members().filter(({ name }) => EVENTS.includes(name))) {
    for (const group of expectType(log, event, 'list', 'skip') ? event.items() : []) {
      if (!expectType(log, group, 'object', 'skip') || !requireKey(log, group, 'hooks', 'list', 'skip')) continue;
      for (const handler of group.get('hooks').items()) {
        const command = isHandler(log, handler) ? handler.get('command').located : undefined;
        if (!command || !findsItsRoot(log, command)) continue;
        const value = command.value.replace(/\$\{(?:\/|pathSeparator)\}/g, '/');
        checkHookScripts(log, files, { ...command, value }, place);
        hooks.push({ ...toHook(log.hosts, event, handler), matcher: group.get('matcher').located });
      }
    }
  }
  return hooks;
}

/** A file that was written for another host is one mistake, however many events it has. */
function refuseEvents(log: Problems, events: readonly Field[]): void {
  const [first] = events;
  if (!first) return;
  const meant = COUNTERPARTS.get(first.name) ?? suggest(first.name, EVENTS);
  const names = events.slice(0, 5).map(({ name }) => quote(name));
  const message = `Gemini CLI has no hook event ${names.join(', ')}, so those hooks never run`;
  // An event that no host is known to have may belong to a newer release.
  const effect = meant || COMMON_EVENTS.includes(first.name) ? 'skip' : 'objection';
  log.add(effect, 'invalid-hook', first.keyAt, message, meant && `Its name for "${first.name}" is "${meant}".`);
}

const isHandler = (log: Problems, handler: Field): boolean =>
  expectType(log, handler, 'object', 'skip') &&
  requireKey(log, handler, 'type', 'string', 'skip') &&
  expectOneOf(log, handler.get('type'), ['command'], 'skip') &&
  requireKey(log, handler, 'command', 'string', 'skip');

function findsItsRoot(log: Problems, { value, at }: Located<string>): boolean {
  const [written] = /\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?(?=\/|"\/)/.exec(value) ?? [];
  if (!written || value.includes('${extensionPath}')) return true;
  log.add('skip', 'unresolved-placeholder', at, `Gemini CLI does not set ${written}`, 'Write ${extensionPath}.');
  return false;
}
