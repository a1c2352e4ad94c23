// Each way of getting from one guess to the next. `rank.ts` puts them in order.
import { isSecretName } from '@plugproof/core';
import { isBug, isKeyOrAddress, isLoadError, isSetting, wantedVariables, wantsSetup } from '@plugproof/rules/internal';
import { extend, type Guess } from './guess.ts';
import type { Recipe } from './hints.ts';
import { missingSettings } from './python.ts';
import type { Room } from './room.ts';
import { demoSwitch, linesAbout, requiredOperands, requiredOptions, serverCommands, stdioSwitch } from './usage.ts';
import { madeUpArguments, madeUpValue, PLAIN_VALUE } from './values.ts';

export interface Step {
  readonly base: Guess;
  /** What the server said to `base`. */
  readonly lines: readonly string[];
  readonly room: Room;
}

/** A variable that turns a part of the server off would hide a fault in that part. */
const SWITCH = /SKIP|DISABLE|IGNORE|MOCK|DEBUG|FORCE|(?:^|_)NO_/;

const MAX_RECIPES = 3;

const meetDemand = (base: Guess, change: Parameters<typeof extend>[1]): Guess => ({
  ...extend(base, change),
  demandsMet: base.demandsMet + 1,
});

/** A documented way to start it, keeping what was found out so far. */
function follow({ base, room }: Omit<Step, 'lines'>, recipe: Recipe): Guess {
  const env = Object.entries(recipe.env)
    .filter(([name]) => !room.given.includes(name) && !(name in base.env))
    .map(([name, example]) => [name, madeUpValue(name, { example })]);
  const takesArguments = room.bin !== undefined && !room.hasArguments && base.args.length === 0;
  const args = takesArguments ? madeUpArguments(recipe.args) : [];
  const bin = takesArguments && recipe.bin !== room.bin ? (recipe.bin ?? base.bin) : base.bin;
  return { ...extend(base, { args, env: Object.fromEntries(env) }, recipe.from), bin };
}

export const usualRecipe = (step: Omit<Step, 'lines'>): Guess[] =>
  step.room.hints.recipes.slice(0, 1).map((recipe) => ({ ...follow(step, recipe), isUsual: true }));

/** READMEs repeat one configuration for each host, with other example values, so one of each shape is taken. */
export function otherRecipes(step: Step): Guess[] {
  const shapeOf = ({ args, env, bin }: Guess) =>
    [bin, args.map((arg) => arg.split(/[=:]/)[0]), Object.keys(env)].join();
  const shapes = new Set([step.base, ...usualRecipe(step)].map(shapeOf));
  return step.room.hints.recipes
    .map((recipe) => follow(step, recipe))
    .filter((guess) => !shapes.has(shapeOf(guess)) && shapes.add(shapeOf(guess)))
    .slice(0, MAX_RECIPES);
}

/** The first recipe that sets every variable of `guess`, without its arguments. */
export const recipeWith = (step: Step, guess: Guess): Guess[] =>
  step.room.hints.recipes
    .map((recipe) => ({ ...follow(step, { ...recipe, args: [] }), demandsMet: guess.demandsMet }))
    .filter(
      ({ env }) =>
        Object.keys(guess.env).every((name) => name in env) && Object.keys(env).length > Object.keys(guess.env).length,
    )
    .slice(0, 1);

/** The variables that it asks for, and another form for those whose made-up value it refused. */
export function setVariables({ base, lines, room: { hints, given, madeUp } }: Step): Guess[] {
  const entryOf = (name: string, complaint: string) =>
    [name, madeUpValue(name, { example: hints.examples[name], complaint })] as const;
  const tried = [...madeUp, ...Object.keys(base.env)];
  const set = [...given, ...tried];
  const fields = missingSettings(
    lines,
    Object.keys(hints.examples).concat(hints.recipes.flatMap(({ env }) => Object.keys(env))),
  );
  const names = fields.length > 0 ? fields.filter((name) => !set.includes(name)) : wantedVariables(lines, set);
  const wanted = names.map((name) => entryOf(name, linesAbout(name, lines)));
  // A complaint about "the key" need not name its variable.
  const unnamed = (name: string) =>
    wanted.length === 0 && (tried.length === 1 || isSecretName(name)) ? lines.join('\n') : '';
  const reshaped = tried
    .map((name) => entryOf(name, linesAbout(name, lines) || unnamed(name)))
    .filter(
      ([name, value]) =>
        value !== base.env[name] &&
        value !== madeUpValue(name) &&
        (value !== entryOf(name, '')[1] || !(name in base.env)),
    );
  // Where it offers a choice of variables, it may refuse to have them all.
  const isChoice = wanted.length > 1 && lines.some((line) => /either|one of|\bor\b/i.test(line));
  return [[...reshaped, ...wanted], isChoice ? wanted.slice(0, 1) : []]
    .filter((entries) => entries.length > 0)
    .map((entries) => meetDemand(base, { env: Object.fromEntries(entries) }));
}

export function passOptions({ base, lines, room }: Step): Guess[] {
  const documented = room.hints.recipes.flatMap(({ args }) => args);
  const args = requiredOptions(lines)
    .filter((flag) => !base.args.some((arg) => arg.split('=')[0] === flag))
    .flatMap((flag) => {
      if (/^--(?:stdio|demo)$/.test(flag)) return [flag];
      const joined = documented.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1);
      const example = joined ?? (documented.includes(flag) ? documented[documented.indexOf(flag) + 1] : undefined);
      const value = madeUpValue(flag, { example, complaint: linesAbout(flag, lines) });
      // A parser that is written by hand may take only the spelling that it shows.
      const isJoined = joined !== undefined || lines.some((line) => line.includes(`${flag}=`));
      return isJoined ? [`${flag}=${value}`] : [flag, value];
    });
  return [...(args.length > 0 ? [meetDemand(base, { args })] : []), ...reshapeArgument(base, lines)];
}

/** The one made-up argument was refused, and the complaint may say what form it should have. */
function reshapeArgument(base: Guess, lines: readonly string[]): Guess[] {
  if (base.args.filter((arg) => arg.endsWith(PLAIN_VALUE)).length !== 1) return [];
  const value = madeUpValue('', { complaint: lines.join('\n') });
  return [{ ...meetDemand(base, {}), args: base.args.map((arg) => arg.replace(PLAIN_VALUE, value)) }];
}

export function passOperands({ base, lines }: Step): Guess[] {
  const args = requiredOperands(lines).map((name) => madeUpValue(name));
  return args.every((arg) => base.args.includes(arg)) ? [] : [meetDemand(base, { args })];
}

export const runSubcommand = ({ base, lines, room }: Step): Guess[] =>
  serverCommands(lines, [...base.args, room.bin ?? '']).map((name) => meetDemand(base, { args: [name] }));

export const hasStdio = ({ args, env }: Guess): boolean =>
  [...args, ...Object.values(env)].some((text) => text.includes('stdio'));

export function selectStdio({ base, lines, room }: Step, from?: string): Guess[] {
  const change = stdioSwitch(lines);
  const isGiven = Object.keys(change?.env ?? {}).some((name) => room.given.includes(name));
  return change && !isGiven && !hasStdio(base) ? [extend(base, change, from)] : [];
}

export function runDemo({ base, lines }: Step): Guess[] {
  const flag = demoSwitch(lines);
  return flag && !base.args.includes(flag) ? [extend(base, { args: [flag] })] : [];
}

/** It wants a key without naming the variable, and the README names it only in prose or a table. */
export function setDocumentedKeys({ base, lines, room: { hints, given } }: Step): Guess[] {
  const { readme, examples } = hints;
  if (!readme || !lines.some(wantsSetup)) return [];
  const names = readme.lines
    .filter((line) => !/optional/i.test(line))
    .flatMap((line) =>
      (line.match(/\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b/g) ?? []).filter(
        (name) => isSecretName(name) || /required/i.test(line),
      ),
    )
    .filter((name) => isSetting(name) && !given.includes(name));
  const env = [...new Set(names)].slice(0, 6).map((name) => [name, madeUpValue(name, { example: examples[name] })]);
  return env.length > 0 ? [extend(base, { env: Object.fromEntries(env) }, readme.file)] : [];
}

/** Its words were not understood, or it had none. Whether it only wants a key shows when it gets those that its code reads. */
export function setVariablesOfCode({ base, lines, room: { hints, given, madeUp } }: Step): Guess[] {
  if (base.isHunch || lines.some((line) => isBug(line) || isLoadError(line))) return [];
  const unset = hints.variables.filter((name) => !(name in base.env || given.includes(name) || madeUp.includes(name)));
  const said = new Set(lines.flatMap((line) => line.split(/\W+/)));
  const named = unset.filter((name) => said.has(name) && !SWITCH.test(name));
  const names = named.length > 0 ? named : unset.filter(isKeyOrAddress);
  const env = names.slice(0, 8).map((name) => [name, madeUpValue(name, { example: hints.examples[name] })]);
  return env.length > 0 ? [{ ...extend(base, { env: Object.fromEntries(env) }, 'its code'), isHunch: true }] : [];
}

export const otherBin = ({ base, room: { hints, bin } }: Step, named: RegExp): Guess[] =>
  hints.bins
    .filter((name) => name !== bin && named.test(name) && !/http|sse|setup|install|auth/.test(name))
    .slice(0, 1)
    .map((name) => ({ ...extend(base, {}, 'package.json'), bin: name, isUsual: false }));
