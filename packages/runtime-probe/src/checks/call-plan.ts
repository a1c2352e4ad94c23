import type { CallRecord, JsonObject, Tool } from '@plugproof/core';
import { type ArgumentOptions, makeArguments } from '../schema/arguments.ts';
import { named } from '../session/paging.ts';
import type { ProbeOptions } from '../types.ts';
import { asText, stringOf } from '../values.ts';
import { argumentsOf } from './features.ts';
import type { Lists } from './lists.ts';

/** For calls that nobody asked for by name. Running out is "not checked". */
export const BUDGETS = { 'read-only': { each: 4000, total: 10_000 }, all: { each: 4000, total: 60_000 } } as const;

export interface Planned extends Pick<CallRecord, 'kind' | 'name'> {
  readonly params: (options: ArgumentOptions) => JsonObject;
  readonly tool?: Tool;
  readonly skip?: string;
  /** It is neither read-only nor named. Made-up arguments may well be nonsense to it, so its faults are warnings. */
  readonly tolerant?: boolean;
}

export const isReadOnly = ({ annotations }: Tool) =>
  annotations?.readOnlyHint === true && annotations.destructiveHint !== true;

/** The protocol takes a tool without hints for destructive, so among those the name has to tell. */
const isDestructive = ({ name, annotations }: Tool) =>
  annotations?.destructiveHint ??
  /(?:^|[\W_])(?:delete|remove|drop|destroy|purge|clear|reset|kill|terminate|stop|close|shutdown|exit|quit|uninstall|logout)/i.test(
    name.replace(/[A-Z]/g, '_$&'),
  );

/** A page that a host shows to the user. The model never reads it. */
export const isAppUri = (uri: unknown): uri is string => typeof uri === 'string' && uri.startsWith('ui://');

/**
 * Tools that may write come after the others, so that one which outlives its call is not taken for a read-only tool at
 * work. Those that destroy come last, since they may take away what the rest need.
 */
export function planCalls(
  lists: Lists,
  choice: NonNullable<ProbeOptions['calls']>,
  onlyTools?: readonly string[],
): Planned[] {
  if (choice === 'none') return [];
  const tools = new Map<string, Tool>(named(lists.tools).map((tool) => [tool.name, tool]));
  const offered = [...tools.values()].filter((tool) => choice === 'all' || isReadOnly(tool)).map(({ name }) => name);
  const planned = [...new Set(typeof choice === 'string' ? offered : choice)].map((name): Planned => {
    const tool = tools.get(name);
    const asTask = (tool as { execution?: JsonObject } | undefined)?.execution?.taskSupport === 'required';
    const isLeftOut = typeof choice === 'string' && onlyTools?.includes(name) === false;
    const hindrance = isLeftOut ? 'not among the allowed tools' : asTask ? 'it runs only as a task' : undefined;
    const skip = tool ? hindrance : 'the server has no such tool';
    const params = (options: ArgumentOptions) => ({ name, arguments: makeArguments(tool?.inputSchema, options) });
    return { kind: 'tool', name, tool, skip, params, tolerant: choice === 'all' && tool && !isReadOnly(tool) };
  });
  // Tools that the user named keep their order, since one may prepare for the next.
  const rank = ({ tool, tolerant }: Planned) =>
    tool && isReadOnly(tool) ? 0 : tool && tolerant && isDestructive(tool) ? 2 : 1;
  return [...(typeof choice === 'string' ? planFeatures(lists) : []), ...planned.sort((a, b) => rank(a) - rank(b))];
}

function* planFeatures({ resources, prompts }: Lists): Iterable<Planned> {
  const uri = resources.map((resource) => stringOf(resource.uri)).find((value) => value && !isAppUri(value));
  if (uri !== undefined) yield { kind: 'resource', name: uri, params: () => ({ uri }) };
  const required = (prompt: JsonObject) => argumentsOf(prompt).filter((argument) => argument.required);
  const [prompt] = named(prompts).sort((a, b) => required(a).length - required(b).length);
  if (!prompt) return;
  const values = Object.fromEntries(required(prompt).map((argument) => [asText(argument.name), 'example']));
  yield { kind: 'prompt', name: prompt.name, params: () => ({ name: prompt.name, arguments: values }) };
}
