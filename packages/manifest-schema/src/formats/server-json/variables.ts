import type { Variable } from '@plugproof/core';
import { variable, word } from '../../words.ts';
import type { Question, WordAnswer } from './inputs.ts';

function formatOf({ format, name }: Question): Variable['format'] {
  if (format === 'number' || format === 'boolean') return format;
  if (format === 'filepath') return /dir|folder|root|workspace/i.test(name) ? 'folder' : 'file';
  return undefined;
}

/** Answers as a user who fills in only what is required, and notes each variable in `variables`. */
export const leaveToUser =
  (variables: Variable[]): WordAnswer =>
  (question) => {
    const { required, secret } = question;
    const preset = secret ? undefined : (question.default ?? (required ? question.choices[0] : undefined));
    if (preset !== undefined) return [word(preset)];
    const name = question.variable ?? question.constant;
    if ((required || question.variable) && !variables.some((known) => known.name === name))
      variables.push({ name, required, secret, format: formatOf(question) });
    return required ? [variable(name)] : [];
  };
