import { PLACEHOLDER_HOST } from '@plugproof/core';
import { isUsage } from '@plugproof/rules/internal';
import { extend, flagsOf, type Guess } from './guess.ts';
import * as moves from './moves.ts';
import type { Room } from './room.ts';

/** A start that did not succeed. */
export interface Setback {
  readonly guess: Guess;
  /**
   * - `asked`: it ended, or waits, for want of something.
   * - `unmoved`: the same, in the very words that it used before this guess.
   * - `cut-off`: it took what it was given, and then wanted the network.
   * - `broke`: it ended for no reason that a user could mend, or serves nothing.
   * - `listens`, `silent`: it runs, and does not answer on stdio.
   */
  readonly kind: 'asked' | 'unmoved' | 'cut-off' | 'broke' | 'listens' | 'silent';
  readonly lines: readonly string[];
}

/** What to try after a setback, likeliest first. */
export function nextGuesses({ guess, kind, lines }: Setback, room: Room): Guess[] {
  const step = { base: guess.forUsage ?? guess, lines, room };
  const guesses = guess.forUsage ? afterAsking(step) : AFTER[kind](step);
  // The usage text of click and Typer is one line, and points to the rest.
  const hasFullUsage = lines.some(isUsage) && !lines.some((line) => line.includes("--help' for help"));
  const wantsHelp = guess.from.length === 0 && kind !== 'broke' && !hasFullUsage;
  const help = wantsHelp ? [{ ...extend(guess, { args: ['--help'] }), forUsage: guess }] : [];
  return [...guesses, ...help].filter(({ args, bin }) => room.bin !== undefined || (args.length === 0 && !bin));
}

function afterAsking(step: moves.Step): Guess[] {
  const isFirst = step.base.from.length === 0;
  const variables = moves.setVariables(step);
  // A server that names its variables one at a time would otherwise take a try for each.
  const shortcut = isFirst ? [] : variables.flatMap((guess) => moves.recipeWith(step, guess)).slice(0, 1);
  return [
    ...shortcut,
    ...variables,
    ...moves.passOptions(step),
    ...(isFirst ? [...moves.usualRecipe(step), ...moves.otherRecipes(step)] : []),
    ...moves.runSubcommand(step),
    ...moves.passOperands(step),
    ...moves.selectStdio(step),
    ...moves.runDemo(step),
    ...(isFirst ? [...moves.setDocumentedKeys(step), ...moves.otherBin(step, /mcp|stdio/)] : []),
    ...(isFirst ? moves.setVariablesOfCode(step) : []),
  ];
}

/** Only the usual way of starting can show that a crash was for want of a setting. Another way would hide the crash. */
function afterCrash(step: moves.Step): Guess[] {
  const { base, room } = step;
  const shown = room.hints.recipes[0]?.env ?? {};
  const isSameWay = ({ bin, args }: Guess) =>
    bin === base.bin && (args.length === base.args.length || Object.keys(base.env).every((name) => name in shown));
  return [...moves.setVariables(step), ...moves.usualRecipe(step).filter(isSameWay), ...moves.setVariablesOfCode(step)];
}

const documentedStdio = (step: moves.Step): Guess[] => [
  ...moves.selectStdio(step),
  ...moves.selectStdio({ ...step, lines: step.room.hints.readme?.lines ?? [] }, step.room.hints.readme?.file),
  ...moves.usualRecipe(step),
  ...moves.otherRecipes(step).filter(({ args }) => args.includes('stdio')),
];

function afterListening(step: moves.Step): Guess[] {
  if (moves.hasStdio(step.base)) return [];
  const blind = extend(step.base, { args: ['--stdio'] }, 'a common switch');
  return [...documentedStdio(step), ...moves.otherBin(step, /stdio/), blind];
}

const hasAddress = (guess: Guess) => flagsOf(guess).some((word) => word.includes(PLACEHOLDER_HOST));

const AFTER: Record<Setback['kind'], (step: moves.Step) => Guess[]> = {
  asked: afterAsking,
  unmoved: moves.setVariables,
  'cut-off': moves.runDemo,
  broke: afterCrash,
  listens: afterListening,
  // Silence after a made-up address is a wait for that address, and no sign of another transport.
  silent: (step) => [...(hasAddress(step.base) ? [] : documentedStdio(step)), ...moves.setVariables(step)],
};
