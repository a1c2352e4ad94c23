import { type NotChecked, truncate } from '@plugproof/core';
import type { Circumstances } from '../facts.ts';
import { isNegative, isUsage, quotesMadeUpValue, wantsFile, wantsLogin, wantsSetup } from './complaints.ts';
import { wantedVariables } from './wanted-variables.ts';

/** Something that a server's users have, and the sandbox has not. The reason ends with what to type. */
export interface Lack {
  readonly code: NonNullable<NotChecked['code']>;
  readonly reason: string;
}

export const quoted = (line: string | undefined): string => (line ? ` (it said: ${truncate(line.trim(), 200)})` : '');

export const needs = (what: string, line: string | undefined, advice: string): Lack => ({
  code: 'needs-configuration',
  reason: `${what}${quoted(line)}; ${advice}`,
});

export const documented = ({ untried }: Circumstances): string | undefined =>
  untried && `${untried.from} suggests ${untried.flags.join(' ')}`;

const NAMES_FILE = /\b(?:credentials?|keys?|account) file|file path|path\/to\/\S+\.(?:json|pem)/i;

/** The key, file, login or argument that its output asks for. */
export function lackOfSetup(circumstances: Circumstances, lines: readonly string[]): Lack | undefined {
  const { madeUp, given, fixedArguments } = circumstances;
  const [usage, complaint] = [lines.find(isUsage), lines.find(wantsSetup)];
  const wanted = wantedVariables(lines, [...given, ...madeUp]);
  const refusal = lines.find(
    (line) => isNegative(line) && (quotesMadeUpValue(line) || madeUp.some((name) => line.includes(name))),
  );
  // A manifest whose arguments the server does not take is as broken for its users as it is here.
  if (usage && fixedArguments && wanted.length === 0 && !refusal) return undefined;

  const file = lines.find(wantsFile) ?? (!usage && lines.some((line) => NAMES_FILE.test(line)) ? complaint : undefined);
  const fileVariable = [...madeUp, ...wanted].find((name) => /FILE|PATH|CREDENTIALS|CONFIG/.test(name));
  if (file && (fileVariable || wanted.length === 0)) {
    const naming = fileVariable ? `--env ${fileVariable}=PATH` : '--env or --arg';
    return needs('it needs a file of yours', file, `show it with --mount PATH, and name it with ${naming}`);
  }
  if (madeUp.length > 0 && (refusal || (complaint && !usage))) {
    const named = madeUp.filter((name) => lines.some((line) => line.includes(name)));
    const names = named.length > 0 ? named : madeUp;
    const advice = `pass a real one with ${names.map((name) => `--env ${name}`).join(' ')}`;
    return needs(`it refused the made-up value of ${names.join(', ')}`, refusal ?? complaint, advice);
  }
  if (refusal) return needs('it refused a made-up argument', refusal, 'pass a real one with --arg');
  const [first] = wanted;
  if (first) {
    const advice = `pass ${wanted.map((name) => `--env ${name}=VALUE`).join(' ')}`;
    return needs(
      `it needs ${wanted.join(', ')}`,
      lines.find((line) => line.includes(first)),
      advice,
    );
  }
  if (usage)
    return needs('it needs an argument', complaint ?? usage, documented(circumstances) ?? 'pass each with --arg VALUE');
  if (!complaint) return undefined;
  if (lines.some(wantsLogin))
    return needs(
      'it needs a login',
      complaint,
      'log in yourself, then pass the token with --env NAME or its file with --mount PATH',
    );
  return needs(
    'it needs to be set up',
    complaint,
    documented(circumstances) ?? 'use --env NAME=VALUE, --arg VALUE or --mount PATH',
  );
}
