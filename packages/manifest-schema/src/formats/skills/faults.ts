import { isObject, type Place, suggest } from '@plugproof/core';
import { quote, typeName } from '../../shape.ts';
import type { YamlRepair } from './full-yaml.ts';
import { keyPlace, type Markdown } from './markdown.ts';

/** Each way in which a skill can depart from the Agent Skills specification, and the kind of problem that it is. */
export const FAULT_KINDS = {
  unreadable: 'missing-file',
  bom: 'invalid-frontmatter',
  'utf-16': 'invalid-frontmatter',
  'no-frontmatter': 'invalid-frontmatter',
  'broken-yaml': 'invalid-frontmatter',

  'no-name': 'missing-field',
  'name-type': 'wrong-type',
  'long-name': 'invalid-name',
  'name-style': 'invalid-name',
  'no-description': 'missing-field',
  'description-type': 'wrong-type',
  'metadata-type': 'wrong-type',
  'long-text': 'too-long',
  'misspelt-key': 'unknown-key',
} as const;

export type FaultId = keyof typeof FAULT_KINDS;

export interface SkillFault {
  readonly id: FaultId;
  readonly at: Place;
  readonly message: string;
  readonly fix?: string;
  /** The repairs after which the frontmatter can be read. */
  readonly mendedBy?: readonly YamlRepair[];
}

/** The specification's keys, then those that hosts add. Others are allowed, so only near misses are reported. */
const KEYS = [
  ...['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'],
  ...['argument-hint', 'disable-model-invocation', 'user-invocable', 'disallowed-tools'],
];
/** None of these is a misspelling. Knowing them spares most skills the search for one. */
const COMMON_KEYS = ['version', 'author', 'tags', 'category', 'model', 'tools', 'triggers', 'context', 'source'];
const LONGEST = [
  { key: 'description', longest: 1024 },
  { key: 'compatibility', longest: 500 },
];

/** Faults of encoding and syntax, which commands and agents can have too. */
export function* frontmatterFaults({
  file,
  unreadable,
  encoding,
  frontmatter,
  error,
  text,
}: Markdown): Generator<SkillFault> {
  const at = { file, offset: 0 };
  if (unreadable) {
    yield { id: 'unreadable', at, message: `cannot read ${file}: ${unreadable}`, fix: 'Put a readable file there.' };
    return;
  }
  const fix = 'Save the file as UTF-8 without a byte-order mark.';
  if (encoding === 'utf-8-bom')
    yield { id: 'bom', at, message: 'a byte-order mark stands before the frontmatter', fix };
  else if (encoding !== 'utf-8') yield { id: 'utf-16', at, message: 'the file is UTF-16', fix };
  if (error) {
    const verdict = error.code === 'limit' ? 'cannot be read' : 'is not valid YAML';
    const message = `the frontmatter ${verdict}: ${error.message}`;
    yield {
      id: 'broken-yaml',
      at: error.at,
      message,
      mendedBy: error.mendedBy,
      fix: error.code === 'quoting' ? 'Put the whole value in double quotes, or indent it below a "|".' : undefined,
    };
  } else if (frontmatter === 'late') {
    yield {
      id: 'broken-yaml',
      at,
      message: 'the frontmatter does not start on the first line',
      fix: 'Remove the blank space before it.',
    };
  } else if (frontmatter === 'unclosed') {
    yield {
      id: 'broken-yaml',
      at,
      message: 'the frontmatter is never closed',
      // The lenient reader ends it at any three hyphens, wherever they stand in a line.
      mendedBy: text.includes('---', 3) ? ['punctuation'] : undefined,
      fix: 'End it with a line of three hyphens.',
    };
  } else if (frontmatter === 'absent') {
    const fix = 'Start the file with a line of three hyphens, a name and a description, and three hyphens again.';
    yield { id: 'no-frontmatter', at, message: 'the file does not start with frontmatter', fix };
  }
}

export function* skillFaults(skill: Markdown, folderName: string | undefined): Generator<SkillFault> {
  yield* frontmatterFaults(skill);
  const { data } = skill;
  if (!data) return;
  const others = Object.keys(data).filter((key) => !KEYS.includes(key) && !COMMON_KEYS.includes(key));
  const typos = new Map(others.map((key) => [suggest(key, KEYS), key]));
  for (const key of KEYS) {
    const value = data[key];
    const typo = value === undefined ? typos.get(key) : undefined;
    const required = key === 'name' || key === 'description';
    if (typo) {
      const message = `${quote(typo)} is not a known key; did you mean "${key}"?`;
      yield {
        id: required ? `no-${key}` : 'misspelt-key',
        at: keyPlace(skill, typo),
        message,
        fix: `Rename it to "${key}".`,
      };
    } else if (
      required &&
      (value === undefined || value === null || (typeof value === 'string' && value.trim() === ''))
    ) {
      yield {
        id: `no-${key}`,
        at: keyPlace(skill, key),
        message: `the skill has no ${key}`,
        fix: `Add "${key}" to the frontmatter.`,
      };
    } else if (required && typeof value === 'object') {
      const message = `"${key}" is ${typeName(value)}, not a string`;
      yield { id: `${key}-type`, at: keyPlace(skill, key), message, fix: 'Put the value in double quotes.' };
    }
  }
  if (!isObject(data.metadata ?? {})) {
    const message = `"metadata" is ${typeName(data.metadata)}, not a set of keys and values`;
    yield {
      id: 'metadata-type',
      at: keyPlace(skill, 'metadata'),
      message,
      fix: 'Put each key on an indented line below it.',
    };
  }
  if (typeof data.name === 'string' && data.name.trim()) yield* nameFaults(skill, data.name.trim(), folderName);
  for (const { key, longest } of LONGEST) {
    const value = data[key];
    if (typeof value !== 'string' || value.length <= longest) continue;
    const { length } = [...value.trim()];
    const message = `"${key}" has ${length} characters; the Agent Skills limit is ${longest}`;
    if (length > longest) yield { id: 'long-text', at: keyPlace(skill, key), message };
  }
}

function* nameFaults(skill: Markdown, name: string, folderName: string | undefined): Generator<SkillFault> {
  const at = keyPlace(skill, 'name');
  const { length } = [...name];
  if (length > 64) {
    yield {
      id: 'long-name',
      at,
      message: `the skill's name has ${length} characters; the limit is 64`,
      fix: 'Shorten it.',
    };
  } else if (name !== name.toLowerCase() || !/^[a-z0-9\x80-\uffff]+(?:-[a-z0-9\x80-\uffff]+)*$/.test(name)) {
    const message = `the skill's name ${quote(name)} is not lower-case words joined by hyphens`;
    yield {
      id: 'name-style',
      at,
      message,
      fix: 'Use lower-case letters, digits and single hyphens, the same as its folder.',
    };
  } else if (folderName !== undefined && name.normalize('NFKC') !== folderName.normalize('NFKC')) {
    const message = `the skill's name ${quote(name)} differs from its folder ${quote(folderName)}`;
    yield { id: 'name-style', at, message, fix: 'Give the skill and its folder the same name.' };
  }
}
