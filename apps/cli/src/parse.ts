import { parseArgs } from 'node:util';
import { PlugproofError } from '@plugproof/api';
import { suggest } from '@plugproof/api/internal';
import type { CliCommand, CliInput, Option, Options } from './command.ts';

export const usageError = (message: string, hint?: string) => new PlugproofError('usage', message, { hint });

export function didYouMean(word: string, known: Iterable<string>, prefix = ''): string | undefined {
  const names = [...known];
  // The list is short, so the same letters in another order are enough even for a word of three.
  const letters = (name: string) => [...name].sort().join('');
  const close =
    suggest(word, names) ??
    names.find((name) => letters(name) === letters(word)) ??
    names.find((name) => word.length > 2 && name.startsWith(word));
  return close && `Did you mean ${prefix}${close}?`;
}

/** Node's parser splits the arguments; it is lenient here so that `--arg --headless` works and the errors are ours. */
function tokensOf(args: readonly string[], options: Options) {
  const { tokens } = parseArgs({
    args: args.map((arg, index) =>
      arg.startsWith('--') && options[arg.slice(2)]?.optional && (args[index + 1] ?? '-').startsWith('-')
        ? `${arg}=`
        : arg,
    ),
    strict: false,
    tokens: true,
    options: Object.fromEntries(
      Object.entries(options).map(([key, { value, short }]) => [
        key,
        { type: value ? 'string' : 'boolean', ...(short && { short }) },
      ]),
    ),
  });
  return tokens;
}

export function parse(
  name: string,
  { options, usage, takesCommand, positionals: [least, most] }: CliCommand,
  args: readonly string[],
): CliInput<Options> {
  const flags: Record<string, unknown> = {};
  const positionals: string[] = [];
  let command: string[] | undefined;
  for (const token of tokensOf(args, options)) {
    if (token.kind === 'option-terminator') command = takesCommand && [];
    else if (token.kind === 'positional') (command ?? positionals).push(token.value);
    else {
      const option = Object.hasOwn(options, token.name) ? options[token.name] : undefined;
      if (!option) {
        const isCommand = takesCommand && /^(?:npx|uvx|uv|docker|node|python3?)$/.test(positionals[0] ?? '');
        const hint = isCommand
          ? `Put -- before a command: plugproof ${name} -- ${positionals[0]} …`
          : (didYouMean(token.name, Object.keys(options), '--') ?? `See plugproof ${name} --help`);
        throw usageError(`${name} has no option ${token.rawName}`, hint);
      }
      // The next flag is not a value, except for the option whose job is to pass flags on.
      const swallowed = token.name !== 'arg' && !token.inlineValue && token.value?.startsWith('--');
      flags[token.name] = read(token.rawName, option, swallowed ? undefined : token.value, flags[token.name]);
    }
  }
  const hint = `Usage: plugproof ${usage}`;
  if (command?.length === 0) throw usageError('a command must follow --', hint);
  if (positionals.length < least)
    throw usageError(`${name} needs ${least === 1 ? 'an argument' : `${least} arguments`}`, hint);
  if (positionals.length > most) throw usageError(`unexpected argument "${positionals[most]}"`, hint);
  return { flags: flags as CliInput<Options>['flags'], positionals, command };
}

function read(flag: string, option: Option, value: string | undefined, earlier: unknown): unknown {
  if (!option.value) {
    if (value !== undefined) throw usageError(`${flag} takes no value`);
    return true;
  }
  if (value === undefined) throw usageError(`${flag} needs a value: ${option.choices?.join(', ') ?? option.value}`);
  const values = option.list
    ? value
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean)
    : [value];
  const wrong = values.find((item) => option.choices && !option.choices.includes(item));
  if (wrong !== undefined && option.choices) {
    throw usageError(
      `${flag} cannot be "${wrong}"; it takes ${option.choices.join(', ')}`,
      didYouMean(wrong, option.choices),
    );
  }
  if (option.multiple || option.list) return [...((earlier as string[] | undefined) ?? []), ...values];
  if (earlier !== undefined && earlier !== value) throw usageError(`${flag} was given twice`);
  return value;
}

/** The number that a flag holds; the API checks its range. */
export function numberOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d+(\.\d+)?$/.test(text)) throw usageError(`--${flag} needs a number, not "${text}"`);
  return Number(text);
}
