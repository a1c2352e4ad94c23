import { posix } from 'node:path';
import { memorySnapshot } from '@plugproof/artifact';
import { parseTarget } from '@plugproof/artifact/internal';
import { type HostId, type Launch, redact, toPointer } from '@plugproof/core';
import { mapLaunch, mapValues, spell, usage, type Word } from '@plugproof/core/internal';
import type { ConfigServer, Located, Server, Target } from '@plugproof/manifest-schema';
import type { Origin } from '@plugproof/policy';
import type { Context } from '../context.ts';
import type { ConfigFile, TargetSettings } from '../settings.ts';

/** Servers that the user or the configuration names outright, with no package to read. */
export interface DirectTarget {
  readonly kind: 'direct';
  readonly path: string;
  readonly folder: string;
  /** The absolute path that its commands are relative to. */
  readonly workingFolder: string;
  readonly from: Origin;
  readonly entries: Readonly<Record<string, ConfigServer>>;
  /** A command that was typed beside one target, whose server it is. */
  readonly belongsToFolder?: boolean;
  read(): Promise<Target>;
}

interface Naming extends Pick<DirectTarget, 'path' | 'entries'> {
  readonly name: string;
  readonly format: 'command' | 'remote';
  readonly config?: ConfigFile;
}

const SECRET_REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;

/** The variables that `${env:NAME}` refers to, anywhere in a JSON value. */
export const secretsIn = (value: unknown): string[] =>
  Array.from(JSON.stringify(value ?? '').matchAll(SECRET_REFERENCE), ([, name = '']) => name);

/** A string of the configuration, in which only `${env:NAME}` is substituted. */
export const configWord = (text: string): Word =>
  text
    .split(SECRET_REFERENCE)
    .flatMap((piece, index): Word => (index % 2 === 1 ? [{ variable: piece }] : piece ? [piece] : []));

export function directTargets(settings: TargetSettings, { cwd }: Context): DirectTarget[] {
  const { command: [command, ...args] = [], servers, hosts = [] } = settings;
  const namings = settings.arguments.filter((argument) => parseTarget(argument).kind === 'url').map(nameRemote);
  if (command) namings.push({ name: 'main', path: 'main', format: 'command', entries: { main: { command, args } } });
  if (servers)
    namings.push({ ...servers, name: 'servers', path: servers.config?.file ?? 'servers', format: 'command' });
  return namings.map((naming) => ({
    kind: 'direct',
    path: naming.path,
    folder: posix.dirname(naming.config?.file ?? '.'),
    workingFolder: naming.config?.folder ?? cwd,
    from: naming.config ? 'file' : 'flag',
    entries: naming.entries,
    belongsToFolder: naming.name === 'main' && naming.format === 'command' && settings.arguments.length === 1,
    read: async () => asTarget(naming, hosts),
  }));
}

function nameRemote(url: string): Naming {
  if (!URL.canParse(url)) throw usage(`${redact(url)} is not a valid URL`);
  const { host, origin, pathname } = new URL(url);
  // The user info and the query are left out of the name, since that is where keys are put.
  return { name: host, path: redact(`${origin}${pathname}`), format: 'remote', entries: { main: { url } } };
}

/** Rules take a Target, so the servers are presented as one whose only file is the configuration. */
function asTarget(naming: Naming, hosts: readonly HostId[]): Target {
  const { name, format, entries, config } = naming;
  const files = memorySnapshot(config ? { [config.name]: config.bytes } : {});
  return {
    name,
    dir: '',
    file: config?.name,
    formats: [format],
    listings: [],
    tree: files,
    files,
    folderName: name,
    origin: format,
    hosts,
    readings: [],
    servers: Object.entries(entries).map(([key, entry]) => asServer(key, entry, naming, hosts)),
    hooks: [],
    components: [],
    problems: [],
  };
}

function asServer(name: string, entry: ConfigServer, { format, config }: Naming, hosts: readonly HostId[]): Server {
  const at = (...path: (string | number)[]) => ({
    file: config?.name ?? '',
    pointer: toPointer('servers', name, ...path),
  });
  const one = (key: 'command' | 'url'): Located<string> | undefined => {
    const value = entry[key];
    return value === undefined ? undefined : { value, at: at(key) };
  };
  const many = (key: 'env' | 'headers') =>
    Object.fromEntries(Object.entries(entry[key] ?? {}).map(([item, value]) => [item, { value, at: at(key, item) }]));
  const args = (entry.args ?? []).map((value, index) => ({ value, at: at('args', index) }));
  const words = launchOf(entry);
  return {
    name,
    format,
    hosts,
    at: at(),
    declared: config
      ? { command: one('command'), url: one('url'), args, env: many('env'), headers: many('headers') }
      : { args: [], env: {}, headers: {} },
    words,
    launch: mapLaunch(words, spell),
    variables: [...new Set(secretsIn(entry))].map((variable) => ({ name: variable, required: true, secret: true })),
  };
}

function launchOf(entry: ConfigServer): Launch<Word> {
  const { command = '', args = [], env = {}, cwd = '.', serves, url, transport, headers = {} } = entry;
  if (url !== undefined)
    return { kind: 'remote', url: configWord(url), transport, headers: mapValues(headers, configWord) };
  const below = `/${posix.normalize(cwd)}`.replace(/\/\.?\/?$/, '');
  return {
    kind: 'stdio',
    command: [command],
    args: args.map(configWord),
    env: mapValues(env, configWord),
    cwd: posix.isAbsolute(cwd) ? [cwd] : [{ folder: 'package' }, below],
    serves: serves && { ...serves, url: [serves.url] },
  };
}
