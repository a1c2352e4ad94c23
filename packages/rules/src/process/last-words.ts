import { truncate } from '@plugproof/core';
import type { Facts, ProcessFacts } from '../facts.ts';
import { unwrapLog } from './json-log.ts';

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 600;
const COLOUR = /\x1b\[[0-9;?]*[A-Za-z]/g;
const SOURCE_PLACE = /^[/<]\S*\.[cm]?[jt]s:\d+$/;
const NOISE =
  /^\s*(?:at .*|\^+|[{}]|Node\.js v\d.*|node:\S+:\d+|node:internal\/.*|[\d,\s]+,|\]|[/<]\S*\.[cm]?[jt]s:\d+|throw .*|Require stack:|requireStack:.*|triggerUncaughtException\(|\d+: 0x.*)\s*$/;
const TELLING =
  /error|exception|fatal|panic|cannot|can't|not found|no such|denied|missing|required|invalid|must|fail|usage/i;

export const stderrText = ({ head, tail, bytes }: ProcessFacts['stderr']): string =>
  (bytes > Buffer.byteLength(head + tail) ? `${head}\n${tail}` : head + tail).replace(COLOUR, '');

/** The lines of stderr that say what went wrong: no stack frames, and no banner ahead of the error. */
export function lastWords(stderr: ProcessFacts['stderr']): string[] {
  return telling(stderrText(stderr));
}

/** A program's output without colours, JSON wrapping, stack frames and quoted source. Long lines are cut, which bounds the cost of reading them. */
export function plainLines(text: string): string[] {
  const all = text
    .replace(COLOUR, '')
    .split(/\r?\n|\r/)
    .flatMap(unwrapLog);
  // Node prints the line of source that threw, with a caret under it. It leaves the caret out for a very long line.
  const isSource = (index: number) =>
    /^\s*\^+\s*$/.test(all[index + 1] ?? '') || SOURCE_PLACE.test(all[index - 1] ?? '');
  return all
    .map((line) => line.slice(0, MAX_LINE_LENGTH))
    .filter((line, index) => line.trim() !== '' && !NOISE.test(line) && !isSource(index));
}

function telling(text: string): string[] {
  const recent = plainLines(text).slice(-60);
  const first = recent.findIndex((line) => TELLING.test(line.slice(0, 400)));
  const from = first === -1 ? recent : recent.slice(first);
  const chosen =
    from.length > MAX_LINES
      ? [...from.slice(0, first === -1 ? 0 : 5), '…', ...from.slice(first === -1 ? -MAX_LINES : -3)]
      : from;
  return chosen.map((line) => truncate(line.trimEnd(), 300));
}

/** What a server printed instead of answering: on stderr, and on stdout, where usage texts tend to go. */
export function partingWords(facts: Pick<Facts, 'probe' | 'processes'>): string[] {
  const process = failedProcess(facts);
  const printed = telling(facts.probe.failure?.stdout?.join('\n') ?? '');
  return [...(process ? lastWords(process.stderr) : []), ...printed];
}

/** The process that the probe's failure happened on. */
export const failedProcess = ({ probe, processes }: Pick<Facts, 'probe' | 'processes'>): ProcessFacts | undefined =>
  probe.failure && (processes[probe.failure.connection] ?? processes.at(-1));
