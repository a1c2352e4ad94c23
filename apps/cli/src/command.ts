import type { Terminal } from './terminal.ts';

export interface Option {
  readonly help: string;
  /** The value's name in help. An option without one is a switch. */
  readonly value?: string;
  readonly choices?: readonly string[];
  readonly multiple?: true;
  /** The value may be left out, and is then empty. */
  readonly optional?: true;
  /** A repeatable option whose values may also be joined by commas. */
  readonly list?: true;
  readonly short?: string;
}

export type Options = Readonly<Record<string, Option>>;

type ValueOf<O> = O extends { readonly choices: readonly (infer Choice)[] } ? Choice : string;

export type Flags<O extends Options> = {
  readonly [Name in keyof O]?: O[Name] extends { readonly multiple: true } | { readonly list: true }
    ? ValueOf<O[Name]>[]
    : O[Name] extends { readonly value: string }
      ? ValueOf<O[Name]>
      : true;
};

export interface CliInput<O extends Options> {
  readonly flags: Flags<O>;
  readonly positionals: readonly string[];
  /** What follows `--`, for a command with `takesCommand`. */
  readonly command?: readonly string[];
}

export interface CliCommand<O extends Options = Options> {
  /** What follows `plugproof`. */
  readonly usage: string;
  /** The least and most positional arguments. */
  readonly positionals: readonly [number, number];
  readonly takesCommand?: true;
  readonly options: O;
  readonly examples: readonly string[];
  /** Gives the exit code. A PlugproofError that it throws is printed and mapped to one. */
  run(input: CliInput<O>, terminal: Terminal): Promise<number>;
}

export const defineCommand = <const O extends Options>(command: CliCommand<O>): CliCommand =>
  command as unknown as CliCommand;
