import { isSecretName } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { substitute, word } from '../../words.ts';
import type { Input } from './entry.ts';

/** A value that a registry entry leaves to its user. */
export interface Question
  extends Pick<Input, 'default' | 'description' | 'format' | 'choices' | 'required' | 'secret' | 'repeated'> {
  /** What the entry calls it: a variable, a header, a flag or a value hint. */
  readonly name: string;
  /** The environment variable whose whole value it is, if there is one. */
  readonly variable?: string;
  /** `name` as a variable would be called: `--db-path` and `dbPath` as DB_PATH. */
  readonly constant: string;
}

/** Gives no value, one, or several for a repeated argument. */
export type Answer = (question: Question) => readonly string[];

/** An `Answer` whose values may be variables that are filled in at launch. */
export type WordAnswer = (question: Question) => readonly Word[];

export const asVariableName = (name: string): string =>
  name
    .replace(/(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .toUpperCase();

const TEMPLATE = /\$?\{([\w.-]+)\}/g;

/** The names in the `{name}` holes of a template. */
export const holesIn = (template: string): string[] => [...template.matchAll(TEMPLATE)].map(([, name = '']) => name);

const isSecretInput = (input: Partial<Input>, name: string): boolean =>
  input.secret === true ||
  (input.format !== 'boolean' && input.format !== 'number' && input.format !== 'filepath' && isSecretName(name));

function ask(answer: WordAnswer, name: string, input: Partial<Input>, variable?: string): readonly Word[] {
  const secret = isSecretInput(input, name) || (variable !== undefined && isSecretInput(input, variable));
  if (input.value !== undefined && !secret) return [word(input.value)];
  const { description, format, choices = [], required = false, repeated = false } = input;
  return answer({
    name,
    variable,
    constant: asVariableName(name),
    description,
    format,
    choices,
    required,
    repeated,
    secret,
    default: input.default,
  });
}

/** The values that an input takes; none when it is left out. `variable` is set when the input is one. */
export function valuesOf(input: Input, name: string, answer: WordAnswer, variable?: string): readonly Word[] {
  const { value, variables } = input;
  if (value === undefined) return ask(answer, name, input, variable);
  const secret = isSecretInput(input, name);
  // Braces that no variable declares are literal text, except where a credential is meant to go.
  const holes = [...new Set(holesIn(value))].filter((hole) => variables.has(hole) || secret);
  if (holes.length === 0)
    return input.secret ? ask(answer, name, { ...input, required: true }, variable) : [word(value)];

  const whole = /^(?:(\w+)=)?\$?\{[\w.-]+\}$/.exec(value);
  const answers = holes.map((hole) => {
    const declared = variables.get(hole);
    const asked = {
      description: input.description,
      ...declared,
      required: input.required || declared?.required,
      secret: declared?.secret || (secret && (input.secret || holes.length === 1)),
      repeated: input.repeated && holes.length === 1,
    };
    return ask(answer, hole, asked, whole ? (variable ?? whole[1]) : undefined);
  });
  if (answers.some((values) => values.length === 0)) return [];
  return (answers[0] ?? []).map((first) =>
    fillTemplate(value, (hole) => (hole === holes[0] ? first : answers[holes.indexOf(hole)]?.[0])),
  );
}

/** A URL has no use with a hole in it, so each of its variables is required. */
export const fillUrl = (url: string, variables: ReadonlyMap<string, Input>, answer: WordAnswer): Word =>
  fillTemplate(url, (hole) => ask(answer, hole, { ...variables.get(hole), required: true })[0]);

export const fillTemplate = (template: string, valueFor: (hole: string) => Word | undefined): Word =>
  substitute(template, TEMPLATE, (_, hole = '') => valueFor(hole));

/** Variables or headers, less those that get no value. */
export const fillPairs = (inputs: readonly Input[], answer: WordAnswer, areVariables: boolean): Record<string, Word> =>
  Object.fromEntries(
    inputs.flatMap((input) => {
      const { name } = input;
      const [value] = name ? valuesOf(input, name, answer, areVariables ? name : undefined) : [];
      return value === undefined ? [] : [[name, value]];
    }),
  );
