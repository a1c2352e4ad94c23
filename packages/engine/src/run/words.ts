import { PLACES, type Variable } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import { madeUpValue } from '../workloads/server/guess/values.ts';

export interface VariableResolver {
  /** Undefined for an optional variable that has no value. */
  lookUp(name: string): Word | undefined;
  /** The required variables that get a made-up value. */
  readonly placeholders: readonly string[];
}

type Folders = Readonly<Record<keyof typeof PLACES, string>>;

/** `secrets` holds only what the plan grants, so a manifest's `${HOME_SECRET}` finds nothing of the caller's. */
export function variableResolver(
  { variables, values }: Pick<Workload, 'variables' | 'values'>,
  secrets: Readonly<Record<string, string>>,
): VariableResolver {
  const known = new Map<string, Word>();
  for (const { name, default: text } of variables.toReversed()) if (text !== undefined) known.set(name, [text]);
  for (const [name, text] of Object.entries(secrets)) known.set(name, [text]);
  for (const [name, word] of Object.entries(values)) {
    known.set(
      name,
      word.map((part) => (typeof part === 'object' && 'variable' in part ? (secrets[part.variable] ?? '') : part)),
    );
  }
  const missing = variables.filter(({ name, required }) => required && !known.has(name));
  for (const variable of missing.toReversed()) known.set(variable.name, placeholderFor(variable));
  return { lookUp: (name) => known.get(name), placeholders: missing.map(({ name }) => name) };
}

/**
 * A word's final text. What is put in is never read again, so a value arrives as it was typed. A word that is only
 * a variable with no value gives undefined, and is left out.
 */
export function fillWord(word: Word, variables: VariableResolver, folders: Folders = PLACES): string | undefined {
  const text = word
    .flatMap((part) =>
      typeof part === 'object' && 'variable' in part ? (variables.lookUp(part.variable) ?? []) : [part],
    )
    .map((part) => (typeof part === 'object' && 'folder' in part ? folders[part.folder] : part))
    .join('');
  return text === '' && spell(word) !== '' ? undefined : text;
}

function placeholderFor({ name, format }: Variable): Word {
  if (format === 'number' || /(?:^|_)PORT$/i.test(name)) return [/PORT$/i.test(name) ? '8080' : '1'];
  if (format === 'boolean') return ['false'];
  if (format === 'folder' || /(?:DIR|DIRS|DIRECTORY|DIRECTORIES|FOLDER|ROOT)$/i.test(name))
    return [{ folder: 'project' }];
  if (format === 'file' || /(?:(?<!PRO)FILE|(?<!(?:^|_)X)PATH)$/i.test(name))
    return [{ folder: 'project' }, '/placeholder'];
  return [madeUpValue(format === 'url' ? `${name}_URL` : name)];
}
