import { isSecretName } from '@plugproof/core';
import { isSetting, isUsage, wantedVariables, wantsSetup } from '@plugproof/rules/internal';
import type { Guess } from './guess.ts';
import type { Hints, Recipe } from './hints.ts';
import { demoSwitch, linesAbout, requiredOperands, requiredOptions, serverCommands, stdioSwitch } from './usage.ts';
import { madeUpArguments, madeUpValue } from './values.ts';

/** A start that did not succeed. */
export interface Setback {
  readonly guess: Guess;
  /**
   * - `asked`: it ended, or waits, for want of something.
   * - `broke`: it ended for no reason that a user could mend, or serves nothing.
   * - `listens`, `silent`: it runs, and does not answer on stdio.
   */
  readonly kind: 'asked' | 'broke' | 'listens' | 'silent';
  readonly lines: readonly string[];
}

/** What may be guessed for one server. */
export interface Room {
  readonly hints: Hints;
  /** Its bin. Without one, a manifest or the user gave the command, and it keeps its arguments. */
  readonly bin?: string;
  /** The variables that have a real value. */
  readonly given: readonly string[];
  /** The variables that a manifest requires, which have a made-up value from the start. */
  readonly madeUp: readonly string[];
  readonly hasArguments: boolean;
}

const OUTPUT = 'its output';
const MAX_RECIPES = 3;

/** What to try after a setback, likeliest first. */
export function nextGuesses(setback: Setback, room: Room): Guess[] {
  const { guess, kind, lines } = setback;
  const base = guess.forUsage ?? guess;
  const isFirst = base.from.length === 0;
  const recipes = room.hints.recipes.map((recipe) => follow(base, recipe, room));
  // Only the usual way of starting can show that a crash was for want of a setting. Another way would hide the crash.
  const usual = recipes.slice(0, 1).map((each) => ({ ...each, isUsual: true }));
  const variables = withVariables(base, lines, room);
  if (kind === 'broke' && !guess.forUsage) return [...variables, ...usual.filter(({ bin }) => bin === base.bin)];
  if (/stdio/.test(JSON.stringify([base.args, base.env])) && kind === 'listens') return [];
  const help =
    isFirst && !guess.forUsage && !lines.some(isUsage) ? [{ ...add(base, { args: ['--help'] }), forUsage: base }] : [];
  const guesses =
    kind === 'asked' || guess.forUsage
      ? [
          // A server that names its variables one at a time would otherwise take a try for each.
          ...(isFirst
            ? []
            : recipes
                .filter((each) => variables.some(({ env }) => Object.keys(env).every((name) => name in each.env)))
                .slice(0, 1)),
          ...variables,
          ...withOptions(base, lines, room),
          ...(isFirst ? [...usual, ...distinct(recipes).slice(0, MAX_RECIPES)] : []),
          ...serverCommands(lines, [...base.args, room.bin ?? '']).map((name) =>
            add(base, { args: [name] }, OUTPUT, 1),
          ),
          ...withOperands(base, lines),
          ...withStdio(base, lines, OUTPUT),
          ...[demoSwitch(lines) ?? []].flat().map((flag) => add(base, { args: [flag] }, OUTPUT)),
          ...(isFirst ? [...withDocumentedKeys(base, lines, room), ...otherBins(base, room), ...help] : []),
        ]
      : [
          ...withStdio(base, lines, OUTPUT),
          ...withStdio(base, room.hints.readme?.lines ?? [], room.hints.readme?.file),
          ...usual,
          ...recipes.filter(({ args }) => args.includes('stdio')).slice(0, 1),
          ...(kind === 'listens'
            ? [add(base, { args: ['--stdio'] }, 'the usual switch'), ...otherBins(base, room, /stdio/)]
            : variables),
          ...help,
        ];
  return guesses.filter(({ args, bin }) => room.bin !== undefined || (args.length === 0 && !bin));
}

function add(
  base: Guess,
  { args = [], env }: Partial<Pick<Guess, 'args' | 'env'>>,
  from?: string,
  demandsMet = 0,
): Guess {
  return {
    bin: base.bin,
    args: [...base.args, ...args],
    env: { ...base.env, ...env },
    from: [...new Set([...base.from, from ?? OUTPUT])],
    demandsMet: base.demandsMet + demandsMet,
    isUsual: (base.isUsual ?? false) && args.length === 0,
  };
}

/** A documented way to start it, keeping what was found out so far. */
export function follow(base: Guess, recipe: Recipe, room: Room): Guess {
  const env = Object.entries(recipe.env)
    .filter(([name]) => !room.given.includes(name) && !(name in base.env))
    .map(([name, example]) => [name, madeUpValue(name, { example })]);
  const takesArguments = room.bin !== undefined && !room.hasArguments && base.args.length === 0;
  const args = takesArguments ? madeUpArguments(recipe.args) : [];
  const bin = takesArguments && recipe.bin !== room.bin ? (recipe.bin ?? base.bin) : base.bin;
  return { ...add(base, { args, env: Object.fromEntries(env) }, recipe.from), bin };
}

/** READMEs repeat one configuration for each host, with other example values. */
function distinct(guesses: readonly Guess[]): Guess[] {
  const shapes = guesses.map(({ args, env, bin }) =>
    [bin, args.map((arg) => arg.split(/[=:]/)[0]), Object.keys(env)].join(),
  );
  return guesses.filter((_, index) => shapes.indexOf(shapes[index] ?? '') === index && shapes[index] !== ',,');
}

/** The variables that it asks for, and another form for those whose made-up value it refused. */
function withVariables(base: Guess, lines: readonly string[], { hints, given, madeUp }: Room): Guess[] {
  const entryOf = (name: string, complaint: string) =>
    [name, madeUpValue(name, { example: hints.examples[name], complaint })] as const;
  const tried = [...madeUp, ...Object.keys(base.env)];
  const wanted = wantedVariables(lines, [...given, ...tried]).map((name) => entryOf(name, linesAbout(name, lines)));
  const reshaped = tried
    .map((name) =>
      entryOf(name, linesAbout(name, lines) || (tried.length === 1 || isSecretName(name) ? lines.join('\n') : '')),
    )
    .filter(([name, value]) => value !== (base.env[name] ?? madeUpValue(name)) && value !== madeUpValue(name));
  // Where it offers a choice of variables, it may refuse to have them all.
  const choices = [
    [...reshaped, ...wanted],
    ...(wanted.length > 1 && lines.some((line) => /either|one of|\bor\b/i.test(line)) ? [wanted.slice(0, 1)] : []),
  ];
  return choices
    .filter((entries) => entries.length > 0)
    .map((entries) => add(base, { env: Object.fromEntries(entries) }, OUTPUT, 1));
}

function withOptions(base: Guess, lines: readonly string[], { hints }: Room): Guess[] {
  const documented = hints.recipes.flatMap(({ args }) => args);
  const has = (flag: string) => base.args.findIndex((arg) => arg.split('=')[0] === flag);
  const args = requiredOptions(lines)
    .filter((flag) => has(flag) === -1)
    .flatMap((flag) => {
      const joined = documented.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1);
      const example = joined ?? (documented.includes(flag) ? documented[documented.indexOf(flag) + 1] : undefined);
      if (/^--(?:stdio|demo)$/.test(flag)) return [flag];
      const value = madeUpValue(flag, { example, complaint: linesAbout(flag, lines) });
      // A parser that is written by hand may take only the spelling that it shows.
      return joined !== undefined || lines.some((line) => line.includes(`${flag}=`))
        ? [`${flag}=${value}`]
        : [flag, value];
    });
  // The one made-up argument was refused, and the complaint says what form it should have.
  const refused = base.args.filter((arg) => arg.endsWith('plugproof-placeholder'));
  const value = madeUpValue('', { complaint: lines.join('\n') });
  const reshaped = {
    ...add(base, {}, OUTPUT, 1),
    args: base.args.map((arg) => arg.replace('plugproof-placeholder', value)),
  };
  return [...(args.length > 0 ? [add(base, { args }, OUTPUT, 1)] : []), ...(refused.length === 1 ? [reshaped] : [])];
}

function withOperands(base: Guess, lines: readonly string[]): Guess[] {
  const args = requiredOperands(lines).map((name) => madeUpValue(name));
  return args.length > 0 && !args.every((arg) => base.args.includes(arg)) ? [add(base, { args }, OUTPUT, 1)] : [];
}

function withStdio(base: Guess, lines: readonly string[], from?: string): Guess[] {
  const change = stdioSwitch(lines);
  return change && !base.args.some((arg) => arg.includes('stdio')) ? [add(base, change, from)] : [];
}

/** It wants a key without naming the variable, and the README names it only in prose or a table. */
function withDocumentedKeys(
  base: Guess,
  lines: readonly string[],
  { hints: { readme, examples }, given }: Room,
): Guess[] {
  if (!readme || !lines.some(wantsSetup)) return [];
  const names = readme.lines.flatMap((line) =>
    (line.match(/\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b/g) ?? []).filter(
      (name) =>
        isSetting(name) &&
        !given.includes(name) &&
        !/optional/i.test(line) &&
        (isSecretName(name) || /required/i.test(line)),
    ),
  );
  const env = [...new Set(names)].slice(0, 6).map((name) => [name, madeUpValue(name, { example: examples[name] })]);
  return env.length > 0 ? [add(base, { env: Object.fromEntries(env) }, readme.file)] : [];
}

const otherBins = (base: Guess, { hints, bin }: Room, named = /mcp|stdio/): Guess[] =>
  hints.bins
    .filter((name) => name !== bin && named.test(name) && !/http|sse|setup|install|auth/.test(name))
    .slice(0, 1)
    .map((name) => ({ ...add(base, {}, 'package.json'), bin: name }));
