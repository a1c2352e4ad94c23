import {
  type Claim,
  digestOf,
  type Expectation,
  type Gap,
  HOST_NAMES,
  type HostId,
  type Provenance,
  type RunReport,
  truncate,
} from '@plugproof/core';
import { verdictOf } from './gathering.ts';
import type { HookStep, UpstreamEvent } from './types.ts';
import { unmatched, upstreamOf, whyNotChecked } from './upstream.ts';

/** What one hook answered, and what its host would make of that. Redacted. */
export interface StepAnswer {
  readonly code: number | null;
  /** All that it printed. */
  readonly text: string;
  /** What the model would be given. */
  readonly context?: string;
  readonly blocks: boolean;
  readonly failed: boolean;
}

/** One step in one host, with an answer from each hook that the event selected. */
export interface FiredStep {
  readonly step: HookStep;
  readonly host: HostId;
  readonly answers: readonly StepAnswer[];
  /** Why it cannot be judged. */
  readonly unavailable?: string;
  readonly sandbox?: Provenance['sandbox'];
  /** What its hooks sent to the stand-in for the network. */
  readonly sent?: readonly UpstreamEvent[];
}

const CLAIM_LENGTH = 4000;

export function withFiredSteps(report: RunReport, fired: readonly FiredStep[], time: Date, routed = false): RunReport {
  const [claims, gaps, expectations]: [Claim[], Gap[], Expectation[]] = [
    [...report.claims],
    [...report.gaps],
    [...report.expectations],
  ];
  const taken = new Set([...claims, ...gaps].map(({ id }) => id));
  for (const each of fired) {
    const { step, host, answers, sandbox, sent = [] } = each;
    const upstream = upstreamOf(sent);
    const unavailable = upstream === 'refused' ? whyNotChecked(sent) : each.unavailable;
    const stem = fired.some((other) => other !== each && other.step.id === step.id) ? `${step.id}-${host}` : step.id;
    let id = stem;
    for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`;
    taken.add(id);
    const source = { server: host, tool: step.event };
    if (routed) expectations.push(...unmatched(id, sent));
    if (unavailable !== undefined) {
      gaps.push({ id, ...source, kind: 'unavailable', reason: unavailable });
      continue;
    }
    const [args, text] = [
      step.with ?? {},
      answers
        .map((answer) => answer.text)
        .filter(Boolean)
        .join('\n'),
    ];
    const digests = { argsDigest: digestOf(args), resultDigest: digestOf(text) };
    const confinement = sandbox && { sandbox: { backend: sandbox.backend, verified: sandbox.verified } };
    claims.push({
      id,
      args,
      text: truncate(text, CLAIM_LENGTH),
      ...(text.length > CLAIM_LENGTH && { truncated: true }),
      provenance: { ...source, ...digests, time: time.toISOString(), ...confinement, ...(upstream && { upstream }) },
    });
    for (const [kind, wanted, problem] of judge(each, text)) {
      const message = problem ? `expected that ${wanted}, but ${problem}` : wanted;
      expectations.push({ id, kind, status: problem ? 'fail' : 'pass', message });
    }
  }
  return { ...report, verdict: verdictOf({ claims, gaps, expectations }), claims, gaps, expectations };
}

type Judgement = readonly [kind: Expectation['kind'], wanted: string, problem: string | false];

function* judge({ step: { event, expect }, host, answers }: FiredStep, said: string): Generator<Judgement> {
  const quote = (text: string) => truncate(JSON.stringify(text), 200);
  const codes = answers.map(({ code }) => code ?? 'none').join(', ');
  const got =
    answers.length === 0 ? 'no hook matches the event' : `got exit code ${codes}${said && ` and ${quote(said)}`}`;
  const blocks = answers.some((answer) => answer.blocks);
  if (expect.decision === 'block') yield ['decision', `${event} is blocked in ${HOST_NAMES[host]}`, !blocks && got];
  // A hook that fails lets the call through too, but not because it allowed it.
  if (expect.decision === 'allow')
    yield [
      'decision',
      `${event} is allowed in ${HOST_NAMES[host]}`,
      (blocks || answers.some(({ failed }) => failed)) && got,
    ];
  if (expect.exitCode !== undefined) {
    const highest = answers.length > 0 ? Math.max(...answers.map(({ code }) => code ?? Infinity)) : undefined;
    yield ['exit-code', `the exit code is ${expect.exitCode}`, highest !== expect.exitCode && got];
  }
  const { text } = expect;
  if (text !== undefined) {
    const isSaid = said.includes(text) || answers.some(({ context }) => context?.includes(text));
    yield ['text', `the answer contains ${quote(text)}`, !isSaid && got];
  }
}
