import { INSTALL_SCRIPTS, type Place, toPointer } from '@plugproof/core';
import type { Hook, Located, Reading, Server, Target } from '@plugproof/manifest-schema';
import { declaringServers } from '@plugproof/manifest-schema/internal';
import { onceEach } from '../once-each.ts';
import { objectOf, uniqueBy } from '../values.ts';

/** A string that a host acts on. `name` is its variable, header or flag. */
export interface Value extends Located<string> {
  readonly role: 'command' | 'argument' | 'variable' | 'header' | 'url' | 'hook' | 'install-script';
  readonly name?: string;
  readonly server?: string;
}

const placeKey = ({ file, pointer, offset }: Place): string => `${file}\0${pointer ?? offset}`;

/** Two formats that share a file give the same entry twice. */
export const distinctServers = (target: Target): Server[] =>
  uniqueBy(declaringServers(target).toReversed(), ({ at }) => placeKey(at));

/** Whether a reader has reported this very value already, for more than how a host substitutes it. */
export const isReported = ({ problems }: Target, at: Place): boolean =>
  problems.some(
    (problem) =>
      problem.effect !== 'advice' &&
      !/placeholder|unquoted|ignored/.test(problem.kind) &&
      placeKey(problem.at) === placeKey(at),
  );

export const declaredValues = onceEach(valuesOf);

function valuesOf(target: Target): readonly Value[] {
  const values = declaringServers(target).flatMap(
    ({ name: server, declared: { command, args, env, headers, url } }): Value[] => [
      ...(command ? [{ ...command, role: 'command' as const, server }] : []),
      ...args.map((arg, index) => {
        const name = /^--[\w-]+$/.exec(args[index - 1]?.value ?? '')?.[0];
        return { ...arg, role: 'argument' as const, name, server };
      }),
      ...Object.entries(env).map(([name, value]) => ({ ...value, role: 'variable' as const, name, server })),
      ...Object.entries(headers).map(([name, value]) => ({ ...value, role: 'header' as const, name, server })),
      ...(url ? [{ ...url, role: 'url' as const, server }] : []),
    ],
  );
  for (const { command, url } of target.hooks) {
    if (command) values.push({ ...command, role: 'hook' });
    if (url) values.push({ ...url, role: 'url' });
  }
  values.push(...installScripts(target));
  return uniqueBy(values, ({ at, value }) => `${placeKey(at)}\0${value}`);
}

function installScripts({ packageJson }: Target): Value[] {
  return INSTALL_SCRIPTS.flatMap((name) => {
    const value = objectOf(packageJson?.scripts)[name];
    const at = { file: 'package.json', pointer: toPointer('scripts', name) };
    return typeof value === 'string' ? [{ value, at, role: 'install-script' as const, name }] : [];
  });
}

/** A command line that runs without the user typing it. */
export interface CommandLine {
  readonly text: string;
  /** For a message: `the hook`. */
  readonly what: string;
  readonly server?: string;
  /** It is a list of words that was joined without quotes, and cannot be read as a shell would read it. */
  readonly isJoined?: boolean;
  /** The part of it that holds the character at `offset`. */
  at(offset: number): Place;
}

export function commandLines(target: Target): CommandLine[] {
  const servers = distinctServers(target).flatMap(({ name, declared: { command, args } }): CommandLine[] => {
    if (!command) return [];
    const words = [command, ...args];
    const at = (offset: number) => {
      let end = 0;
      for (const word of words) {
        end += word.value.length + 1;
        if (offset < end) return word.at;
      }
      return command.at;
    };
    return [
      {
        text: words.map(({ value }) => value).join(' '),
        what: "the server's command",
        server: name,
        isJoined: true,
        at,
      },
    ];
  });
  const scripts = installScripts(target).map(({ value, name, at }) => ({
    text: value,
    what: `the ${name} script`,
    at: () => at,
  }));
  return [...servers, ...target.hooks.flatMap(hookLines), ...target.readings.flatMap(otherLines), ...scripts];
}

const lineOf = (what: string, { value, at }: Located<string>): CommandLine => ({ text: value, what, at: () => at });

/** Those of monitors, language servers, settings and frontmatter. */
const otherLines = ({ unrun = [], unjudged = [] }: Reading): CommandLine[] => [
  ...unrun.flatMap(({ kind, name, command }) =>
    command ? lineOf(`the ${kind.replace('-', ' ')} ${name}`, command) : [],
  ),
  ...unjudged.flatMap(({ key, commands = [] }) => commands.map((line) => lineOf(`a command under "${key}"`, line))),
];

/** A handler may have a line for each platform, or a program and its arguments. */
function hookLines({ event, command, handler = {}, at: own }: Hook): CommandLine[] {
  const what = `the ${event} hook`;
  const at = (key: string) => () =>
    own.pointer === undefined ? own : { ...own, pointer: own.pointer + toPointer(key) };
  const lines = command ? [lineOf(what, command)] : [];
  for (const key of ['command', 'powershell', 'commandWindows', 'command_windows']) {
    const text = handler[key];
    if (typeof text === 'string' && text !== command?.value) lines.push({ text, what, at: at(key) });
  }
  const { exec, args } = handler;
  if (exec === undefined && !Array.isArray(args)) return lines;
  const words = [exec ?? command?.value, args].flat().filter((word) => typeof word === 'string');
  const joined = { text: words.join(' '), what, isJoined: true, at: at(args ? 'args' : 'exec') };
  return [...lines, joined];
}

/** For a message: `the variable API_KEY`. */
export function describe({ role, name }: Value): string {
  if (role === 'install-script') return `the ${name} script`;
  if (role === 'url') return 'the URL';
  return name ? `the ${role} ${name}` : role === 'argument' ? 'an argument' : `the ${role}`;
}

/** The strings of the target's manifests and servers that match, with JSON's escapes undone. Each place comes once. */
export function stringsMatching(target: Target, pattern: RegExp): Located<string>[] {
  const strings: Located<string>[] = declaredValues(target).filter(({ value }) => pattern.test(value));
  for (const { manifest } of target.readings) {
    if (!manifest?.value || !pattern.test(JSON.stringify(manifest.value))) continue;
    for (const [pointer, value] of stringsIn(manifest.value))
      if (pattern.test(value)) strings.push({ value, at: { file: manifest.file, pointer } });
  }
  return uniqueBy(strings, ({ at }) => placeKey(at));
}

/** Each string in a JSON value, with its pointer. It keeps its own stack, since a server chooses the depth. */
export function* stringsIn(root: unknown): Iterable<readonly [string, string]> {
  const pending: [string, unknown][] = [['', root]];
  for (const [pointer, value] of pending) {
    if (typeof value === 'string') yield [pointer, value];
    else if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) pending.push([pointer + toPointer(key), inner]);
    }
  }
}
