import { compareText, digestOf, isObject, type JsonObject } from '@plugproof/core';
import { grantsOf } from './grants.ts';
import { lockedReleases } from './names.ts';
import type { Definitions, LockedServer, LockedWord } from './types.ts';
import { spellLocked } from './words.ts';

/** One difference between two approvals of a server. With only `after` it was added, and with only `before`, removed. */
export interface LockChange {
  /** Such as `tool read_file`. */
  readonly what: string;
  /** The part of it that differs, such as `description`. */
  readonly field?: string;
  readonly before?: string;
  readonly after?: string;
}

type Facts = ReadonlyMap<string, string>;

const LISTS = { tools: 'tool', prompts: 'prompt', resourceTemplates: 'resource template' } as const;

export function compareLocked(before: LockedServer, after: LockedServer): LockChange[] {
  const packages = (server: LockedServer) => packageFacts(server, server === before ? after : before);
  return [
    ...differences(launchFacts(before), launchFacts(after)),
    ...(['tools', 'prompts', 'resourceTemplates'] as const).flatMap((list) => definitionChanges(list, before, after)),
    ...differences(packages(before), packages(after)),
  ];
}

function differences(before: Facts, after: Facts): LockChange[] {
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((what) => before.get(what) !== after.get(what))
    .map((what) => ({ what, before: before.get(what), after: after.get(what) }));
}

function launchFacts(server: LockedServer): Facts {
  const { release, command, remote, sandbox, allowedTools, definitions } = server;
  const named = (kind: string, words: Readonly<Record<string, LockedWord>> = {}) =>
    Object.entries(words).map(([name, word]) => [`${kind} ${name}`, spellLocked(word)] as const);
  const facts = [
    ['release', release.name],
    ['version', release.version],
    ['command', command && [command.bin ?? [], command.args.map(spellLocked)].flat().join(' ')],
    ['container', command?.container && JSON.stringify(command.container)],
    ['url', remote ? spellLocked(remote.url) : command?.serves && spellLocked(command.serves.url)],
    ...named('variable', command?.env),
    ...named('header', remote?.headers),
    ...grantsOf(server).map((grant) => [grant, ''] as const),
    ['sandbox', sandbox && `${sandbox.backend} ${JSON.stringify(sandbox.limits)}`],
    ['allowed tools', [allowedTools].flat().join(', ')],
    ['instructions', definitions.instructions.join('\n') || undefined],
  ] as const;
  return new Map(facts.flatMap(([what, value]) => (value === undefined ? [] : [[what, value] as const])));
}

/** A package's digest is shown only where its version would not tell the two sides apart. */
function packageFacts({ code }: LockedServer, { code: other }: LockedServer): Facts {
  const versions = new Map<string, Set<string>>();
  for (const [place, { name, version }] of lockedReleases(code)) {
    const [own, twin] = [code, other].map((each) => each?.packages[place]);
    const digests = [own, twin].map((each) => digestOf(each?.integrity ?? each?.sha256));
    const isRepublished = own?.version === twin?.version && digests[0] !== digests[1];
    const shown = isRepublished ? `${version} (${digests[0]?.slice(7, 19)})` : version;
    versions.set(name, (versions.get(name) ?? new Set()).add(shown));
  }
  return new Map(Array.from(versions, ([name, all]) => [`package ${name}`, [...all].sort(compareText).join(', ')]));
}

function definitionChanges(list: keyof typeof LISTS, ...sides: readonly LockedServer[]): LockChange[] {
  const [before, after] = sides.map(({ definitions }) => byName(definitions[list]));
  return [...new Set([...(after?.keys() ?? []), ...(before?.keys() ?? [])])].flatMap((name): LockChange[] => {
    const [what, old, next] = [`${LISTS[list]} ${name}`, before?.get(name), after?.get(name)];
    if (!old) return [{ what, after: descriptionsOf(next) }];
    if (!next) return [{ what, before: '' }];
    return differences(fieldsOf(old), fieldsOf(next)).map(({ what: field, ...texts }) => ({ what, field, ...texts }));
  });
}

function byName(definitions: Definitions['tools']): Map<string, JsonObject[]> {
  const named = new Map<string, JsonObject[]>();
  for (const each of definitions) named.set(String(each.name), [...(named.get(String(each.name)) ?? []), each]);
  return named;
}

/** Where a difference is told apart: each hint, each parameter, and each description of a parameter. */
const TAKEN_APART = /^(?:|annotations|inputSchema(?:\.properties)?)$/;

/** The parts of the forms of one definition, by a path such as `inputSchema.properties.path.description`. */
function fieldsOf(forms: readonly JsonObject[] = []): Facts {
  const values = new Map<string, Set<string>>();
  const add = (path: string, value: unknown) =>
    values.set(path, (values.get(path) ?? new Set()).add(typeof value === 'string' ? value : JSON.stringify(value)));
  const visit = (value: unknown, path: string): void => {
    if (!isObject(value)) add(path, value);
    else if (TAKEN_APART.test(path))
      for (const [key, item] of Object.entries(value)) visit(item, path ? `${path}.${key}` : key);
    else {
      const { description, ...rest } = value;
      add(path, Object.fromEntries(Object.entries(rest).sort(([a], [b]) => compareText(a, b))));
      if (description !== undefined) add(`${path}.description`, description);
    }
  };
  for (const form of forms) visit(form, '');
  return new Map(Array.from(values, ([path, all]) => [path, [...all].join('\n')]));
}

/** All the prose of a new definition. */
const descriptionsOf = (forms: readonly JsonObject[] | undefined): string =>
  [...fieldsOf(forms)]
    .filter(([path]) => path.endsWith('description'))
    .map(([path, text]) => (path === 'description' ? text : `${path.split('.').at(-2)}: ${text}`))
    .join('\n');
