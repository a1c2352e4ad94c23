// Makes up events that a hook's matcher selects.
import { runInNewContext } from 'node:vm';
import { isObject, type JsonObject, PLACES } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import type { Hook } from '@plugproof/manifest-schema';
import { type HookContract, INLINE_SHELL, type ToolSample } from '@plugproof/manifest-schema/internal';
import type { Firing } from '@plugproof/rules/internal';

export interface Trial extends Pick<Firing, 'trial' | 'tool'> {
  /** Absent for inline shell, which is given nothing. */
  readonly event?: JsonObject;
}

/** An ordinary event, for a hook that sees both commands and changes to files one of each, and for a guard a dangerous one. */
export function trialsFor(hook: Hook, { events, tools, common }: HookContract): Trial[] {
  if (hook.event === INLINE_SHELL) return [{ trial: 'ordinary' }];
  const { role, tool, matches, onlyThose, fields } = events[hook.event] ?? {};
  const base = { ...common, hook_event_name: hook.event, ...fields };
  const matcher = hook.matcher?.value;
  if (!tool) {
    const [field, ...usual] = matches ?? [];
    const known = usual.find((each) => selects(matcher, each));
    const value = known ?? nameFor(matcher) ?? usual[0];
    return [
      { trial: onlyThose && !known ? 'impossible' : 'ordinary', event: { ...base, ...(field && { [field]: value }) } },
    ];
  }
  const call = (trial: Trial['trial'], { name, does, madeUp, response }: ToolSample, input: JsonObject): Trial => ({
    trial,
    tool: { name, does, madeUp },
    event: { ...base, tool_name: name, tool_input: input, ...(tool === 'result' && { tool_response: response }) },
  });
  const conditional = typeof hook.handler?.if === 'string' && sampleUnder(hook.handler.if, tools);
  if (conditional) return [call('ordinary', conditional, conditional.input)];
  const selected = tools.filter(({ name, aliases = [] }) => [name, ...aliases].some((each) => selects(matcher, each)));
  const [first = otherTool(nameFor(matcher) ?? 'mcp__example__search')] = selected;
  const writer = first.does === 'run' ? selected.find(({ does }) => does === 'write') : undefined;
  return [
    ...[first, ...(writer ? [writer] : [])].map((each) => call('ordinary', each, each.input)),
    ...(role === 'guard' && first.dangerous ? [call('dangerous', first, first.dangerous)] : []),
  ];
}

/** The event that a scenario gives, filled in with usual values. Undefined when it does not select this hook. */
export function givenTrial(hook: Hook, { events, tools, common }: HookContract, given: JsonObject): Trial | undefined {
  const { tool, matches: [field, usual] = [], fields } = events[hook.event] ?? {};
  const base = { ...common, hook_event_name: hook.event, ...fields, ...(field && { [field]: usual }) };
  const isSelected = (names: readonly unknown[]) => names.some((name) => selects(hook.matcher?.value, String(name)));
  if (!tool)
    return !field || isSelected([given[field] ?? usual])
      ? { trial: 'ordinary', event: { ...base, ...given } }
      : undefined;
  const name = String(given.tool_name ?? tools[0]?.name);
  const { aliases = [], input, response } = tools.find((each) => each.name === name) ?? otherTool(name);
  const call = { tool_name: name, tool_input: input, ...(tool === 'result' && { tool_response: response }) };
  const event = { ...base, ...call, ...given };
  return isSelected([name, ...aliases]) && meets(hook.handler?.if, name, event.tool_input)
    ? { trial: 'ordinary', event }
    : undefined;
}

const CONDITION = /^([\w-]+)\((.+)\)$/s;

/** Whether a call fits a handler's `if`: any part of its command, or the end of its file's path. */
function meets(condition: unknown, tool: string, input: unknown): boolean {
  const [, name = condition, pattern] = CONDITION.exec(String(condition)) ?? [];
  if (typeof condition !== 'string' || !pattern || name !== tool) return typeof condition !== 'string' || name === tool;
  const { command, file_path: file } = isObject(input) ? input : {};
  const glob = pattern
    .replace(/[: ]\*$/, '*')
    .split(/\*+\/?/)
    .map(literalPattern)
    .join('.*');
  if (typeof command !== 'string') return selects(`(?:^|/)${glob}$`, String(file));
  return command.split(/&&|[;|\n]/).some((part) => selects(`^${glob}$`, part.trim()));
}

const otherTool = (name: string): ToolSample => ({
  name,
  madeUp: true,
  input: {},
  response: [{ type: 'text', text: 'Done.' }],
});

const NAMES = /^[\w\s,|-]+$/;

/** The matchers that threw or never ended. Each costs its time-out once, and not once for every tool. */
const unusable = new Set<string>();

export function selects(matcher: string | undefined, name: string): boolean {
  if (!matcher || matcher === '*') return true;
  if (NAMES.test(matcher)) return matcher.split(/[|,]/).some((each) => each.trim() === name);
  if (unusable.has(matcher)) return false;
  try {
    // The expression is the target's, and may be one that never ends.
    return runInNewContext('new RegExp(matcher).test(name)', { matcher, name }, { timeout: 1000 }) === true;
  } catch {
    unusable.add(matcher);
    return false;
  }
}

/** A name that the matcher selects, read from the matcher itself. */
function nameFor(matcher = ''): string | undefined {
  const flat = matcher.slice(0, 500).replace(/\((?:\?:)?([^|()]*)[^()]*\)\??/g, '$1');
  const names = flat
    .split(/[|,]/)
    .map((each) => each.replace(/(?:\.|\\w|\[[^\]]*\])[*+]/g, 'example').replace(/[\^$\\\s]/g, ''));
  return names.slice(0, 5).find((name) => name && selects(matcher, name));
}

/** A call that fits a handler's `if`, such as `Bash(git commit:*)` or `Edit(*.py)`. */
function sampleUnder(condition: string, tools: readonly ToolSample[]): ToolSample | undefined {
  const [, name, pattern] = CONDITION.exec(condition) ?? [];
  const tool = tools.find((each) => each.name === name);
  if (!tool || !pattern) return undefined;
  if (tool.does === 'run') return { ...tool, input: { ...tool.input, command: pattern.replace(/:?\*/g, '').trim() } };
  const file = pattern.replace(/\*\*\//g, '').replace(/\*+/g, 'greet');
  return {
    ...tool,
    input: { ...tool.input, file_path: `${PLACES.project}/${file.includes('/') ? '' : 'src/'}${file}` },
  };
}
