import {
  type Claim,
  digestOf,
  type Expectation,
  type Gap,
  mapBounded,
  type RunReport,
  redactDeep,
  type Tool,
  truncate,
} from '@plugproof/core';
import { send } from './call.ts';
import { Catalog, type Obstacle, type OpenServer } from './catalog.ts';
import { expectsError, judge } from './expect.ts';
import { asText, referencesIn, substitute } from './references.ts';
import { type ToolAnswer, valueIn } from './result.ts';
import { schemaProblem } from './schema.ts';
import type { RunnerOptions, Servers, Step, UpstreamEvent } from './types.ts';
import { unmatched, upstreamOf, whyNotChecked } from './upstream.ts';

const CLAIM_LENGTH = 20_000;
const REASON_LENGTH = 2000;

type Outcome = ({ readonly claim: Claim; readonly answer: ToolAnswer } | { readonly gap: Gap }) & {
  readonly expectations?: readonly Expectation[];
};

/** The steps of one report, in order, and what came of each. */
export class Gathering {
  readonly catalog: Catalog;
  /** Why some claims were not checked. */
  readonly notes: string[] = [];
  private readonly sent = new Map<string, UpstreamEvent[]>();
  private readonly outcomes = new Map<string, Promise<Outcome>>();

  constructor(
    private readonly servers: Servers,
    private readonly options: RunnerOptions,
    /** The request has `upstream` routes. */
    private readonly routed = false,
  ) {
    this.catalog = new Catalog(servers);
  }

  get ids(): string[] {
    return [...this.outcomes.keys()];
  }

  readonly hide = <T>(value: T): T => redactDeep(value, this.servers.secrets);

  async run(steps: readonly Step[]): Promise<void> {
    for (const group of groupsOf(steps)) {
      await mapBounded(group, this.options.concurrency ?? 4, (step) => {
        const outcome = this.take(step);
        this.outcomes.set(step.id, outcome);
        return outcome;
      });
    }
  }

  /** Records a gap for a step that is never tried. */
  omit(step: Step, obstacle: Obstacle): void {
    this.outcomes.set(step.id, Promise.resolve(this.gap(step, obstacle)));
  }

  async results(): Promise<Pick<RunReport, 'verdict' | 'claims' | 'gaps' | 'expectations'>> {
    const outcomes = await Promise.all(this.outcomes.values());
    const claims = outcomes.flatMap((outcome) => ('claim' in outcome ? outcome.claim : []));
    const gaps = outcomes.flatMap((outcome) => ('gap' in outcome ? outcome.gap : []));
    const expectations = outcomes.flatMap((outcome) => outcome.expectations ?? []);
    return { verdict: verdictOf({ claims, gaps, expectations }), claims, gaps, expectations };
  }

  private async take(step: Step): Promise<Outcome> {
    const { signal, onStep } = this.options;
    signal?.throwIfAborted();
    const server = this.catalog.serverOf(step);
    onStep?.(`calling ${server}/${step.tool}`);
    const resolved = await this.argumentsOf(step, server);
    if ('reason' in resolved) return this.gap(step, resolved);
    const found = await this.catalog.find(step);
    signal?.throwIfAborted();
    if ('reason' in found) return this.gap(step, found);
    const { args } = resolved;
    const { client, tool } = found;
    const problem = argumentsProblem(tool.inputSchema, args);
    if (problem) return this.gap(step, { kind: 'invalid-arguments', reason: `not sent: ${problem}` });

    const { fresh: before, all } = await this.catchUp(server, found);
    const start = all.length;
    const answer = await send({ step: step.id, server, client, tool, args }, this.hide, this.options);
    await this.catchUp(server, found);
    const during = all.slice(start);
    const outcome = this.outcomeOf(step, found, args, answer, upstreamOf(during));
    const judged = upstreamOf(during) === 'refused' ? this.unchecked(step, outcome, during) : outcome;
    const strays = this.routed ? this.hide(unmatched(step.id, [...before, ...during])) : [];
    return { ...judged, expectations: [...strays, ...(judged.expectations ?? [])] };
  }

  /** One list for each server, so that steps which run together all see a request that any of them may have caused. */
  private async catchUp(server: string, { sentUpstream }: OpenServer) {
    const fresh = (await sentUpstream?.()) ?? [];
    const all = this.sent.get(server) ?? [];
    this.sent.set(server, all);
    all.push(...fresh);
    return { fresh, all };
  }

  /** A tool whose request was refused can be neither blamed nor vouched for. What it gave all the same is kept. */
  private unchecked(step: Step, outcome: Outcome, events: readonly UpstreamEvent[]): Outcome {
    const reason = whyNotChecked(events);
    const isMet = outcome.expectations?.every(({ status }) => status === 'pass');
    if ('gap' in outcome || !isMet || outcome.answer.isError) {
      const said = 'gap' in outcome ? outcome.gap.reason : outcome.claim.text;
      return this.gap(step, { kind: 'unavailable', reason: `${reason} (it said: ${truncate(said, 200)})` });
    }
    this.notes.push(this.hide(`Step ${step.id} was ${reason}.`));
    return outcome;
  }

  private outcomeOf(
    step: Step,
    { client, tool, sandbox, portable = (text) => text }: OpenServer & { readonly tool: Tool },
    args: unknown,
    answer: ToolAnswer | Obstacle,
    upstream: Claim['provenance']['upstream'],
  ): Outcome {
    const { now = () => new Date() } = this.options;
    if ('reason' in answer) return this.gap(step, { ...answer, reason: portable(answer.reason) });
    const said = answer.isError ? portable(answer.text) : answer.text;
    const expectations = judge(step, answer, this.hide);
    if (answer.isError && !expectsError(step)) {
      return {
        ...this.gap(step, { kind: 'failed', reason: said || 'the tool gave an error and no message' }),
        expectations,
      };
    }
    if (answer.text === '' && !answer.isError) {
      return { ...this.gap(step, { kind: 'empty', reason: 'the tool returned nothing' }), expectations };
    }
    const text = this.hide(said);
    const claim: Claim = {
      id: step.id,
      args: this.hide(args),
      text: truncate(text, CLAIM_LENGTH),
      ...(text.length > CLAIM_LENGTH && { truncated: true }),
      ...(answer.isError && { isError: true }),
      provenance: {
        server: this.catalog.serverOf(step),
        serverName: this.hide(client.serverInfo?.name),
        serverVersion: this.hide(client.serverInfo?.version),
        tool: tool.name,
        argsDigest: digestOf(args),
        resultDigest: digestOf(answer.raw),
        time: now().toISOString(),
        ...(sandbox && { sandbox: { backend: sandbox.backend, verified: sandbox.verified } }),
        ...(upstream && { upstream }),
      },
    };
    return { claim, answer, expectations };
  }

  private async argumentsOf(step: Step, server: string): Promise<{ readonly args: unknown } | Obstacle> {
    const values = new Map<string, unknown>();
    for (const { id, pointer = '' } of referencesIn(step.args)) {
      const earlier = await this.outcomes.get(id);
      if (!earlier || 'gap' in earlier)
        return { kind: 'skipped', reason: `it needs the result of "${id}", which gave none` };
      const value = pointer ? valueIn(earlier.answer, pointer) : earlier.answer.text;
      if (value === undefined) return { kind: 'skipped', reason: `the result of "${id}" has nothing at ${pointer}` };
      const holds = (secret: string) => secret.length >= 4 && asText(value).includes(secret);
      if (earlier.claim.provenance.server !== server && this.servers.secrets?.some(holds)) {
        return {
          kind: 'refused',
          reason: `the result of "${id}" holds a secret, which is not passed to another server`,
        };
      }
      values.set(id + pointer, value);
    }
    return { args: substitute(step.args ?? {}, ({ id, pointer = '' }) => values.get(id + pointer)) };
  }

  private gap(step: Step, { kind, reason }: Obstacle): { readonly gap: Gap } {
    const server = this.catalog.serverOf(step);
    const gap = { id: step.id, server, tool: step.tool, kind, reason: truncate(this.hide(reason), REASON_LENGTH) };
    if (kind === 'refused' || kind === 'invalid-arguments') {
      // A schema's complaint may quote the arguments.
      const why = kind === 'refused' ? gap.reason : "the arguments do not fit the tool's schema";
      this.options.audit?.record('refusal', { outcome: 'failed', step: step.id, server, tool: step.tool, reason: why });
    }
    return { gap };
  }
}

export function argumentsProblem(inputSchema: unknown, args: unknown): string | undefined {
  const problem = schemaProblem(inputSchema ?? {}, args);
  return problem === undefined ? undefined : `the arguments do not fit the tool's schema: ${problem}`;
}

function groupsOf(steps: readonly Step[]): Step[][] {
  const groups: Step[][] = [];
  for (const step of steps) {
    const last = groups.at(-1);
    if (step.parallel && last?.[0]?.parallel) last.push(step);
    else groups.push([step]);
  }
  return groups;
}

export function verdictOf({
  claims,
  gaps,
  expectations,
}: Pick<RunReport, 'claims' | 'gaps' | 'expectations'>): RunReport['verdict'] {
  if (expectations.some(({ status }) => status === 'fail')) return 'fail';
  if (gaps.some(({ kind }) => kind === 'refused')) return 'refused';
  return gaps.length > 0 || claims.some(({ provenance }) => provenance.upstream === 'refused') ? 'incomplete' : 'pass';
}
