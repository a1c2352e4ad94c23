import { mapBounded, NO_AUDIT, PlugproofError, type RunReport, reasonOf, truncate } from '@plugproof/core';
import { isFatal } from '../catalog.ts';
import { Gathering } from '../gathering.ts';
import type { Request, RunnerOptions, Servers } from '../types.ts';
import { Conversation } from './conversation.ts';
import type { Model } from './model.ts';
import { narrativeQuestion } from './narrative.ts';
import { type ModelPlan, planQuestion } from './plan.ts';

export interface AskOptions extends RunnerOptions {
  readonly model: Model;
  /** How many times the model may plan. Default 1. */
  readonly rounds?: number;
}

export interface Answered {
  /** The steps of every round, as a request that `runRequest` takes. */
  readonly request: Request;
  readonly report: RunReport;
  /** The model's proposal for the report's name. Do not trust it. */
  readonly proposedFile?: string;
}

const RESULT_LENGTH = 4000;
/** Of all results together: about 3,000 tokens, which leaves room in the 4,096 that Ollama gives a model by default. */
const RESULTS_LENGTH = 10_000;

/** Has the model plan, and calls no tool. Throws `refused` after three unusable plans. */
export async function planGoal(goal: string, servers: Servers, options: AskOptions): Promise<Request> {
  return { goal, gather: (await begin(goal, servers, options)).plan.gather };
}

/** Plans, calls and narrates. Once a tool has been called, a failing model no longer costs the report. */
export async function askGoal(goal: string, servers: Servers, options: AskOptions): Promise<Answered> {
  const { gathering, conversation, tools, plan } = await begin(goal, servers, options);
  const gather = [...plan.gather];
  const notes: string[] = [];
  const survive = (error: unknown) => {
    options.signal?.throwIfAborted();
    if (isFatal(error)) throw error;
    return { problem: gathering.hide(reasonOf(error)), unavailable: true };
  };

  await gathering.run(plan.gather);
  for (let round = 2; round <= (options.rounds ?? 1); round++) {
    const input = { goal, tools, ...forModel(await gathering.results()) };
    const next = await conversation.ask(planQuestion(input, gathering, true)).catch(survive);
    if ('problem' in next) {
      const kind = 'unavailable' in next ? 'unavailable' : 'refused';
      const step = { id: freeId(`round-${round}`, gathering), server: options.model.name, tool: 'plan' };
      gathering.omit(step, { kind, reason: `no usable follow-up plan: ${next.problem}` });
      break;
    }
    if (next.value.gather.length === 0) break;
    gather.push(...next.value.gather);
    await gathering.run(next.value.gather);
  }

  const results = await gathering.results();
  notes.push(...gathering.notes);
  const told =
    results.claims.length === 0
      ? { problem: 'no step gave a result' }
      : await conversation.ask(narrativeQuestion({ goal, ...forModel(results) }, results.claims)).catch(survive);
  if ('problem' in told) notes.push(`There is no narrative: ${told.problem}.`);
  const length = fairLength(results.claims);
  if (length < RESULT_LENGTH) notes.push(`The model saw at most ${length} characters of each result.`);
  if (conversation.truncation) notes.push(`The model did not see all that it was sent: ${conversation.truncation}.`);
  const words = gathering.hide({ title: goal, goal, ...('value' in told && { narrative: told.value }) });
  const report: RunReport = { formatVersion: 1, command: 'ask', ...words, ...results, model: conversation.use, notes };
  return { request: { goal, gather }, report, proposedFile: plan.file };
}

async function begin(goal: string, servers: Servers, options: AskOptions) {
  const gathering = new Gathering(servers, options);
  const conversation = new Conversation(options.model, gathering.hide, options);
  const refuse = (reason: string, hint?: string) => {
    (options.audit ?? NO_AUDIT).record('refusal', { outcome: 'failed', reason });
    return new PlugproofError('refused', reason, { hint });
  };
  const tools = await allowedTools(servers, gathering);
  options.signal?.throwIfAborted();
  if (tools.length === 0) {
    const [gap] = (await gathering.results()).gaps;
    if (gap)
      throw new PlugproofError(
        gap.kind === 'refused' ? 'refused' : 'unavailable',
        `no tool is available: ${gap.reason}`,
      );
    throw refuse('no server lists a tool that is allowed', "name the tools with --call, or in a server's allowedTools");
  }
  const reading = await conversation.ask<ModelPlan>(planQuestion({ goal, tools }, gathering, false));
  if ('problem' in reading)
    throw refuse(`the model gave no usable plan in 3 attempts: ${reading.problem}`, conversation.truncation);
  return { gathering, conversation, tools, plan: reading.value };
}

/** A server with no allowed tool is not started. */
async function allowedTools(servers: Servers, gathering: Gathering): Promise<object[]> {
  const { catalog } = gathering;
  const names = servers.names.filter((name) => servers.allowedTools(name).length > 0);
  const listed = await mapBounded(names, 4, async (server) => ({ server, opened: await catalog.open(server) }));
  return listed.flatMap(({ server, opened }) => {
    if ('reason' in opened) {
      gathering.omit({ id: freeId('server', gathering), server, tool: 'tools/list' }, opened);
      return [];
    }
    return opened.tools
      .filter((tool) => catalog.allows(server, tool.name))
      .map(({ name, description, inputSchema }) => ({ server, tool: name, description, inputSchema }));
  });
}

function forModel({ claims, gaps }: Pick<RunReport, 'claims' | 'gaps'>) {
  const length = fairLength(claims);
  const results = claims.map(({ id, args, text, provenance: { server, tool } }) => ({
    id,
    server,
    tool,
    args,
    text: truncate(text, length),
  }));
  return { results, gaps };
}

/** How much of each result fits. The room that short ones leave goes to the long ones. */
function fairLength(claims: RunReport['claims']): number {
  const lengths = claims.map(({ text }) => Math.min(text.length, RESULT_LENGTH)).sort((a, b) => a - b);
  let room = RESULTS_LENGTH;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) return share;
    room -= length;
  }
  return RESULT_LENGTH;
}

function freeId(wanted: string, { ids }: Gathering): string {
  let id = wanted;
  for (let n = 2; ids.includes(id); n++) id = `${wanted}-${n}`;
  return id;
}
