import { type HostId, type Snapshot, suggest } from '@plugproof/core';
import type { Field } from './field.ts';
import { checkHookCommand } from './hook-command.ts';
import { foreignEvent } from './hosts/hook-vocabulary.ts';
import type { Hook, Located } from './model.ts';
import { kindOf } from './paths.ts';
import type { Effect, Problems } from './problems.ts';
import { expectOneOf, expectType, expectTypes, quote, requireKey, type Types, unknownKeys } from './shape.ts';

export const COMMON_EVENTS = [
  ...['PreToolUse', 'PermissionRequest', 'PostToolUse', 'PreCompact', 'PostCompact', 'SessionStart', 'SessionEnd'],
  ...['UserPromptSubmit', 'SubagentStart', 'SubagentStop', 'Stop'],
];

export interface HookDialect {
  readonly events: readonly string[];
  /** Each handler type, and the keys that it needs. */
  readonly handlers: Readonly<Record<string, readonly string[]>>;

  /** The matcher as JavaScript would spell it; undefined when the host cannot use it. */
  pattern(matcher: unknown): string | undefined;
  readonly handlerTypes: Readonly<Record<string, Types>>;
  /** The variables that hold the plugin's folder. */
  readonly roots: readonly string[];
  /** If one handler is malformed, no hook of its file loads. */
  readonly allOrNothing: boolean;
  /** The host's own checks of a well-formed handler. False when it is not run. */
  runs(log: Problems, handler: Field): boolean;
  /** In place of the checks of a plugin's command, for hooks that start elsewhere. */
  checkCommand?(log: Problems, files: Snapshot, command: Located<string>, args?: readonly string[]): void;
}

/** Reads a map from event to matcher groups. `effect` is what a malformed part does. */
export function readHookEvents(
  log: Problems,
  files: Snapshot,
  events: Field,
  dialect: HookDialect,
  effect: Effect,
): Hook[] {
  const hooks: Hook[] = [];
  const unreadable: Field[] = [];
  let sound = true;
  const holds = (condition: boolean) => {
    sound &&= condition;
    return condition;
  };
  for (const event of events.members()) {
    if (!isKnownEvent(log, files, event, dialect) || !holds(expectType(log, event, 'list', effect))) continue;
    for (const group of event.items()) {
      if (!hasHandlers(log, group) || !holds(isGroup(log, group, effect))) continue;
      if (!hasSoundMatcher(event, group, dialect)) {
        unreadable.push(group.get('matcher'));
        continue;
      }
      for (const handler of group.get('hooks').items()) {
        if (!holds(isHandler(log, handler, dialect, effect)) || !dialect.runs(log, handler)) continue;
        const [url, matcher] = [handler.get('url').located, group.get('matcher').located];
        const hook = { ...toHook(log.hosts, event, handler), url, matcher };
        const args = handler.get('args');
        const words = args.present ? args.items().map(({ text = '' }) => text) : undefined;
        if (hook.command && dialect.checkCommand) dialect.checkCommand(log, files, hook.command, words);
        else if (hook.command) checkHookCommand(log, files, dialect.roots, hook.command, words);
        hooks.push(hook);
      }
    }
  }
  refuseMatchers(log, unreadable);
  return sound || !dialect.allOrNothing ? hooks : [];
}

/** For a file that has an event at its top. */
export function refuseUnwrapped(log: Problems, event: Field): void {
  const message = 'the events are not inside a "hooks" key, so none is loaded';
  log.add('skip', 'invalid-hook', event.keyAt, message, 'Wrap them: { "hooks": { … } }.');
}

export const toHook = (hosts: readonly HostId[], event: Field, handler: Field): Hook => ({
  event: event.name,
  type: handler.get('type').text ?? 'command',
  command: handler.get('command').located,
  matcher: handler.get('matcher').located,
  handler: handler.object,
  hosts,
  at: handler.at,
});

function isKnownEvent(log: Problems, files: Snapshot, event: Field, { events }: HookDialect): boolean {
  if (events.includes(event.name)) return true;
  const foreign = foreignEvent(event.name, events);
  if (foreign) {
    // Several hosts read hooks/hooks.json, so it may be written for another of them.
    const shared = foreign.markers.some((path) => kindOf(files, path));
    const message = `${quote(event.name)} is an event of ${foreign.of}, so its hooks never run in this host`;
    const fix = shared ? `To run them here too, add them under "${foreign.own}".` : `Rename it to "${foreign.own}".`;
    log.add(shared ? 'objection' : 'skip', 'invalid-hook', event.keyAt, message, fix);
    return false;
  }
  const near = suggest(event.name, events);
  // An event that resembles none may belong to a newer release.
  if (near)
    log.add(
      'skip',
      'invalid-hook',
      event.keyAt,
      `${quote(event.name)} is not a hook event; did you mean "${near}"?`,
      `Rename it to "${near}".`,
    );
  else
    log.add(
      'objection',
      'invalid-hook',
      event.keyAt,
      `${quote(event.name)} is not a known hook event, so its hooks never run`,
    );
  return false;
}

/** Both hosts skip a group that has no handlers, and still load the other groups. */
function hasHandlers(log: Problems, group: Field): boolean {
  if (!group.object || group.get('hooks').present) return true;
  if (group.get('command').present || group.get('type').present)
    log.add(
      'skip',
      'invalid-hook',
      group.at,
      'a handler stands where a group of handlers is expected',
      'Wrap it: { "hooks": [ … ] }.',
    );
  else requireKey(log, group, 'hooks', 'list', 'skip');
  return false;
}

function isGroup(log: Problems, group: Field, effect: Effect): boolean {
  if (!expectType(log, group, 'object', effect)) return false;
  unknownKeys(log, group, ['matcher', 'hooks'], undefined);
  return (
    expectType(log, group.get('hooks'), 'list', effect) &&
    expectTypes(log, group, { matcher: 'string' }, effect, { nullable: true })
  );
}

function hasSoundMatcher(event: Field, group: Field, dialect: HookDialect): boolean {
  // `isGroup` lets only a string or null through.
  const { value = '*' } = group.get('matcher');
  const unused = value !== null && (value === '*' || event.name === 'Stop' || event.name === 'UserPromptSubmit');
  return unused || compiles(dialect.pattern(value));
}

/** Matchers that are written like permission rules, as in `Write(docs/**)`, are one mistake. */
function refuseMatchers(log: Problems, matchers: readonly Field[]): void {
  const isRule = ({ text = '' }: Field) => /^[A-Z]\w*\([^?].*\)$/.test(text);
  const [rule, ...alike] = matchers.filter(isRule);
  if (rule) {
    const others = alike.length > 0 ? ` (and ${alike.length} more like it)` : '';
    const message = `the matcher ${quote(rule.text ?? '')} names arguments, but is read as a pattern for the tool's name${others}`;
    log.add('skip', 'invalid-hook', rule.at, message, 'Name only the tool, and look at its arguments in the hook.');
  }
  for (const { value, at } of matchers.filter((matcher) => !isRule(matcher))) {
    const message = `the matcher ${quote(String(value))} is not a regular expression that the host reads`;
    const fix = 'Use a name, names joined by |, or a plain regular expression such as "mcp__.*".';
    log.add('skip', 'invalid-hook', at, message, fix);
  }
}

function compiles(pattern: string | undefined): boolean {
  try {
    return pattern !== undefined && Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}

function isHandler(log: Problems, handler: Field, dialect: HookDialect, effect: Effect): boolean {
  const type = handler.get('type');
  return (
    expectType(log, handler, 'object', effect) &&
    requireKey(log, handler, 'type', 'string', effect) &&
    expectOneOf(log, type, Object.keys(dialect.handlers), effect) &&
    (dialect.handlers[type.text ?? ''] ?? []).every((key) => requireKey(log, handler, key, 'string', effect)) &&
    expectTypes(log, handler, dialect.handlerTypes, effect, { nullable: true })
  );
}
