import type { Assumed, StdioLaunch } from '@plugproof/core';
import { mapValues, type Word } from '@plugproof/core/internal';
import { permitGuess } from '@plugproof/policy/internal';
import type { Runnable } from '../../../run/processes.ts';

/** What is added to a declared launch. It is all plain text, so that flags can say the same. */
export interface Guess {
  readonly env: Readonly<Record<string, string>>;
  readonly args: readonly string[];
  /** Another bin of the same package. */
  readonly bin?: string;
  /** Where it was read. Empty for the launch as declared. */
  readonly from: readonly string[];
  /** How many of the server's own demands led to it. */
  readonly demandsMet: number;
  /** It is how the server's users start it, so a failure is the server's and not that of a wrong guess. */
  readonly isUsual?: boolean;
  /** Nothing told users to set its variables, so a complaint that follows may be about them. */
  readonly isHunch?: boolean;
  /** It is run only to read the usage text, on behalf of this guess, and is never a start. */
  readonly forUsage?: Guess;
  /** It is spoken to over HTTP here. */
  readonly serves?: StdioLaunch<Word>['serves'];
}

export const AS_DECLARED: Guess = { env: {}, args: [], from: [], demandsMet: 0, isUsual: true };

export const extend = (
  base: Guess,
  { args = [], env }: Partial<Pick<Guess, 'args' | 'env'>>,
  from = 'its output',
): Guess => ({
  bin: base.bin,
  args: [...base.args, ...args],
  env: { ...base.env, ...env },
  from: [...new Set([...base.from, from])],
  demandsMet: base.demandsMet,
  isUsual: base.isUsual && args.length === 0,
  isHunch: base.isHunch,
});

export const flagsOf = ({ env, args, bin }: Guess): string[] => [
  ...(bin ? ['--bin', bin] : []),
  ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
  ...args.flatMap((arg) => (arg.startsWith('-') ? [`--arg=${arg}`] : ['--arg', arg])),
];

export function assumedBy(guess: Guess): Assumed | undefined {
  const flags = flagsOf(guess);
  if (flags.length === 0) return undefined;
  return { env: Object.keys(guess.env), args: guess.args, from: guess.from.join(' and '), flags };
}

/** The guess that `assumedBy` described. */
export function guessFrom({ env, args, from, flags }: Assumed): Guess {
  const given = (name: string) => flags.find((flag) => flag.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
  const bin = flags[0] === '--bin' ? flags[1] : undefined;
  return { bin, args, env: Object.fromEntries(env.map((name) => [name, given(name)])), from: [from], demandsMet: 0 };
}

/** The workload as `flagsOf(guess)` would have planned it. Undefined if the install lacks the bin. */
export function applyGuess(runnable: Runnable, guess: Guess): Runnable | undefined {
  const { permit, installed } = runnable;
  const { launch, command, values } = permit.workload;
  if (flagsOf(guess).length === 0 || launch.kind === 'remote' || !command) return runnable;
  const link = guess.bin === undefined ? undefined : installed.parts.at(-1)?.binLink(guess.bin);
  if (guess.bin !== undefined && link === undefined) return undefined;
  const args = guess.args.map((text) => [text]);
  return {
    ...runnable,
    permit: permitGuess(permit, {
      launch: { ...launch, args: [...launch.args, ...args], ...(guess.bin && { bin: guess.bin }) },
      command: { ...command, args: [...command.args, ...args], ...(guess.bin && { program: { bin: guess.bin } }) },
      values: { ...values, ...mapValues(guess.env, (text) => [text]) },
    }),
    installed: link ? { ...installed, program: [link] } : installed,
  };
}
