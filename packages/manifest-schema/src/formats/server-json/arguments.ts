import { spell, type Word } from '@plugproof/core/internal';
import { word } from '../../words.ts';
import type { Input } from './entry.ts';
import { valuesOf, type WordAnswer } from './inputs.ts';

/** A flag, a positional value, or a flag with its value. */
export interface Argument {
  readonly flag?: string;
  readonly value?: Word;
}

/** What the user calls an argument when giving its value. */
const argumentName = (input: Input, index: number): string => input.name ?? input.valueHint ?? `arg${index + 1}`;

export const fillArguments = (inputs: readonly Input[], answer: WordAnswer): Argument[] =>
  inputs.flatMap((input, index): Argument[] => {
    const flag = input.name;
    if (flag !== undefined && isSwitch(input)) return [{ flag }];
    return valuesOf(input, argumentName(input, index), answer).flatMap((value): Argument[] => {
      if (flag === undefined) return [{ value }];
      const text = spell(value);
      if (text === '') return [{ flag }];
      if (input.format !== 'boolean' || input.value !== undefined) return [{ flag, value }];
      if (text === 'false') return input.default === 'true' ? [{ flag, value }] : [];
      return [text === 'true' ? { flag } : { flag, value }];
    });
  });

/** The format has one shape for a bare flag and for an option that the user fills in. This is the bare flag. */
function isSwitch(input: Input): boolean {
  const { value, valueHint, description, format, required, secret, choices, field } = input;
  if (value !== undefined || input.default !== undefined) return false;
  if (format === 'boolean') return required;
  return !(
    required ||
    valueHint ||
    description ||
    format ||
    secret ||
    choices.length > 0 ||
    field.get('placeholder').present
  );
}

export const tokensOf = (args: readonly Argument[]): Word[] =>
  args.flatMap(({ flag, value }) =>
    flag?.endsWith('=')
      ? [word(flag, value ?? '')]
      : [flag, value].flatMap((token) => (token === undefined ? [] : [word(token)])),
  );
