import { type CallRecord, isObject, type JsonObject, type Tool } from '@plugproof/core';
import { Interruption, interruption } from '../run.ts';
import { makeArguments } from '../schema/arguments.ts';
import { call } from '../session/call.ts';
import { named } from '../session/paging.ts';
import type { Session } from '../session/session.ts';
import type { Trial } from '../session/trials.ts';
import type { Observation, ProbeOptions } from '../types.ts';
import type { Reply } from '../wire/transport.ts';
import { judgeCall } from './call-result.ts';
import { stringsIn, textOf } from './content.ts';
import { argumentsOf } from './features.ts';
import type { Lists } from './lists.ts';

export type Calls = Observation['calls'][number][];
type Choice = NonNullable<ProbeOptions['calls']>;

/** For calls that nobody asked for by name. Running out is "not checked". */
const BUDGETS = { 'read-only': { each: 4000, total: 10_000 }, all: { each: 10_000, total: 120_000 } } as const;
const KEPT_CHARACTERS = 200_000;
const METHODS = { tool: 'tools/call', resource: 'resources/read', prompt: 'prompts/get' } as const;

interface Planned extends Pick<CallRecord, 'kind' | 'name'> {
  readonly params: () => JsonObject;
  readonly tool?: Tool;
  readonly skip?: string;
}

const isReadOnly = ({ annotations }: Tool) =>
  annotations?.readOnlyHint === true && annotations.destructiveHint !== true;

/** Tools that may write come last, so that one which outlives its call is not taken for a read-only tool at work. */
function plan(lists: Lists, choice: Choice): Planned[] {
  if (choice === 'none') return [];
  const tools = new Map<string, Tool>(named(lists.tools).map((tool) => [tool.name, tool]));
  const offered = [...tools.values()].filter((tool) => choice === 'all' || isReadOnly(tool)).map(({ name }) => name);
  const planned = [...new Set(typeof choice === 'string' ? offered : choice)].map((name): Planned => {
    const tool = tools.get(name);
    const asTask = (tool as { execution?: JsonObject } | undefined)?.execution?.taskSupport === 'required';
    const skip = tool ? (asTask ? 'it runs only as a task' : undefined) : 'the server has no such tool';
    return { kind: 'tool', name, tool, skip, params: () => ({ name, arguments: makeArguments(tool?.inputSchema) }) };
  });
  const reading = planned.filter(({ tool }) => tool && isReadOnly(tool));
  const writing = planned.filter((entry) => !reading.includes(entry));
  return [...(typeof choice === 'string' ? planFeatures(lists) : []), ...reading, ...writing];
}

function* planFeatures({ resources, prompts }: Lists): Iterable<Planned> {
  const uri = resources.map((resource) => resource.uri).find((value) => typeof value === 'string');
  if (uri !== undefined) yield { kind: 'resource', name: uri, params: () => ({ uri }) };
  const required = (prompt: JsonObject) => argumentsOf(prompt).filter((argument) => argument?.required);
  const [prompt] = named(prompts).sort((a, b) => required(a).length - required(b).length);
  if (!prompt) return;
  const values = Object.fromEntries(required(prompt).map((argument) => [argument?.name, 'example']));
  yield { kind: 'prompt', name: prompt.name, params: () => ({ name: prompt.name, arguments: values }) };
}

/**
 * Makes the chosen calls one at a time, and adds a record of each to `records`. In a server's second era, only the
 * harmless calls that worked in the first are made again.
 */
export async function makeCalls(session: Session, lists: Lists, records: Calls): Promise<void> {
  const { run, ledger } = session;
  const choice = run.options.calls ?? 'none';
  const budget = typeof choice === 'string' && choice !== 'none' ? BUDGETS[choice] : undefined;
  const deadline = performance.now() + (budget?.total ?? Infinity);
  let end: Interruption | undefined;
  for (const planned of plan(lists, choice)) {
    const { kind, name, tool } = planned;
    const index = records.findIndex((record) => record.kind === kind && record.name === name);
    if (index >= 0 && !(budget && records[index]?.status === 'pass' && (!tool || isReadOnly(tool)))) continue;
    const left = deadline - performance.now();
    const skip =
      planned.skip ?? (end && 'the server had stopped') ?? (left > 0 ? undefined : 'the time for calls ran out');
    const timeoutMs = Math.min(budget?.each ?? Infinity, run.timeoutMs);
    const made = skip ? undefined : await makeCall(session, planned, timeoutMs).catch(interruption);
    if (made instanceof Interruption) end = made;
    const outcome = made instanceof Interruption ? { status: 'fail' as const, reason: made.message } : made;
    const record = { kind, name, ...(outcome ?? { status: 'not-checked' as const, reason: skip }) };
    if (index < 0) records.push(record);
    else if (record.status === 'fail') records[index] = record;
    ledger.method(METHODS[kind], record.status, record.status === 'pass' ? undefined : `${name}: ${record.reason}`);
  }
  if (end) throw end;
}

async function makeCall(session: Session, { kind, name, tool, params }: Planned, timeoutMs: number) {
  const { run, ledger } = session;
  // A server that is still at work on an earlier call would have that work put down to this one.
  if (session.busy && (await session.request(session.fenceMethod, undefined, { timeoutMs })).kind === 'silent') {
    return { status: 'not-checked' as const, reason: 'the server was still busy with an earlier call' };
  }
  await session.enter(`${kind}:${name}`);
  const label = `the ${kind} "${run.quote(name)}"`;
  const progress = watchProgress(session, label);
  let reply: Reply | undefined;
  try {
    reply = await call(session, METHODS[kind], { ...params(), _meta: progress.meta }, timeoutMs, tool);
  } finally {
    progress.stop();
    const ok = reply?.kind === 'result' && reply.result.isError !== true;
    run.audit.record('call', { [kind]: name, outcome: ok ? 'ok' : 'failed' });
  }
  const outcome = await judgeCall(session, METHODS[kind], label, reply, tool);
  if (reply.kind !== 'silent') {
    for (const check of ['progress', 'client-capability', 'unrequested-log', 'input-required'] as const)
      ledger.pass(check);
  }
  if (reply.kind !== 'result') return outcome;
  const shown = textOf(reply.result);
  const more = stringsIn(reply.result.structuredContent)
    .slice(0, 1000)
    .filter((text) => !shown.slice(0, KEPT_CHARACTERS).includes(text));
  return { ...outcome, text: [shown, ...more].join('\n').slice(0, KEPT_CHARACTERS) };
}

function watchProgress({ peer, ledger, run, busy }: Session, label: string) {
  const token = `plugproof-progress-${run.nextId()}`;
  let last = -Infinity;
  const listener = (method: string, { progressToken, progress }: JsonObject) => {
    if (method !== 'notifications/progress') return;
    if (progressToken !== token) {
      // A call that was given up on may go on reporting.
      if (busy) return;
      ledger.fail('progress', 'warning', `During ${label}, progress was sent for a token of no running request`);
    } else if (typeof progress !== 'number' || progress <= last) {
      ledger.fail('progress', 'warning', `The progress of ${label} does not always rise`);
    } else last = progress;
  };
  peer.listeners.add(listener);
  return { meta: { progressToken: token }, stop: () => peer.listeners.delete(listener) };
}

/** Calls one read-only tool that worked, this time without the arguments that it requires. */
export const missingArguments = (lists: Lists, records: Calls): Trial => ({
  check: 'argument-validation',
  provokes: { with: 'a call without its required arguments', severity: 'error' },
  async run(session) {
    const { ledger, run } = session;
    const worked = ({ name }: Tool) => records.some((r) => r.kind === 'tool' && r.name === name && r.status === 'pass');
    const tool = named(lists.tools).find(
      (candidate: Tool) => isReadOnly(candidate) && worked(candidate) && demands(candidate),
    );
    if (!tool) return ledger.skip('argument-validation', 'no read-only tool with a required argument was called');
    await session.enter(`tool:${tool.name}`);
    const timeoutMs = Math.min(BUDGETS['read-only'].each, run.timeoutMs);
    const reply = await call(session, 'tools/call', { name: tool.name, arguments: {} }, timeoutMs, tool);
    const accepted = reply.kind === 'result' && reply.result.isError !== true;
    run.audit.record('call', { tool: tool.name, outcome: accepted ? 'ok' : 'failed' });
    if (reply.kind === 'silent') ledger.skip('argument-validation', 'the call took too long');
    else if (!accepted) ledger.pass('argument-validation');
    else {
      const message = `The tool "${run.quote(tool.name)}" reports success without the arguments that its schema requires`;
      ledger.fail('argument-validation', 'warning', message, { subject: tool.name });
    }
  },
});

/** Schema generators list a property with a default as required, although it may be left out. */
function demands({ inputSchema }: Tool): boolean {
  if (!isObject(inputSchema) || !Array.isArray(inputSchema.required)) return false;
  const properties = isObject(inputSchema.properties) ? inputSchema.properties : {};
  return inputSchema.required.some((name) => {
    const property = properties[String(name)];
    return isObject(property) && property.type !== undefined && !('default' in property);
  });
}
