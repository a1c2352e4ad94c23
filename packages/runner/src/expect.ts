import { digestOf, type Expectation, reasonOf, truncate } from '@plugproof/core';
import { asText } from './references.ts';
import { type ToolAnswer, valueIn } from './result.ts';
import { regExpOf, schemaProblem, withinTimeLimit } from './schema.ts';
import type { Expect, Step } from './types.ts';

type Judgement = readonly [kind: Expectation['kind'], wanted: string, problem: string | undefined];

const expectsOf = (step: Step): Expect[] => [step.expect ?? []].flat();
export const expectsError = (step: Step): boolean => expectsOf(step).some((expect) => expect.error);

export function judge(step: Step, answer: ToolAnswer, hide: <T>(value: T) => T): Expectation[] {
  // Hidden before it is cut, so that no part of a secret is left behind.
  const quote = (value: unknown) => truncate(JSON.stringify(hide(value)) ?? 'nothing', 200);
  const judgements: Judgement[] =
    answer.isError && step.expect && !expectsError(step)
      ? [['error', 'the call succeeds', `got the error ${quote(answer.text)}`]]
      : expectsOf(step).flatMap((expect) => [
          ...judgeError(expect, answer, quote),
          ...judgeValue(expect, answer, quote),
        ]);
  return judgements.map(([kind, wanted, problem]) => ({
    id: step.id,
    kind,
    status: problem === undefined ? 'pass' : 'fail',
    message: hide(problem === undefined ? wanted : `expected that ${wanted}, but ${problem}`),
  }));
}

type Quote = (value: unknown) => string;

function* judgeError({ error }: Expect, answer: ToolAnswer, quote: Quote): Generator<Judgement> {
  if (error === undefined) return;
  const part = typeof error === 'string' ? error : '';
  const met = answer.isError === Boolean(error) && answer.text.includes(part);
  const wanted = error ? `the call fails${part && ` with ${quote(part)}`}` : 'the call succeeds';
  yield ['error', wanted, met ? undefined : `got the ${answer.isError ? 'error' : 'result'} ${quote(answer.text)}`];
}

function* judgeValue(expect: Expect, answer: ToolAnswer, quote: Quote): Generator<Judgement> {
  const { pointer, text, pattern, schema, equals } = expect;
  const name = pointer || 'the result';
  const value = pointer ? valueIn(answer, pointer) : (answer.data ?? answer.text);
  if (value === undefined) return yield ['pointer', `${name} exists`, `got ${quote(answer.data ?? answer.text)}`];
  const words = pointer ? asText(value) : answer.text;
  const unless = (met: boolean, got: unknown) => (met ? undefined : `got ${quote(got)}`);
  if (equals !== undefined) {
    const met = digestOf(value) === digestOf(equals) || (!pointer && equals === words);
    yield ['pointer', `${name} equals ${quote(equals)}`, unless(met, value)];
  }
  if (text !== undefined) yield ['text', `${name} contains ${quote(text)}`, unless(words.includes(text), words)];
  if (pattern !== undefined) {
    const wanted = `${name} matches /${pattern}/`;
    try {
      const matches = withinTimeLimit(() => regExpOf(pattern).test(words));
      yield ['pattern', wanted, unless(matches, words)];
    } catch (error) {
      yield ['pattern', wanted, reasonOf(error)];
    }
  }
  if (schema !== undefined) yield ['schema', `${name} fits the schema`, schemaProblem(schema, value)];
  if (pointer !== undefined && [equals, text, pattern, schema].every((part) => part === undefined)) {
    yield ['pointer', `${name} exists`, undefined];
  }
}
