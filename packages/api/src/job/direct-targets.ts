import { posix } from 'node:path';
import { memorySnapshot } from '@plugproof/artifact';
import { type HostId, type Launch, PLACES, PlugproofError, redact, toPointer, variableRef } from '@plugproof/core';
import type { ConfigServer, Format, Located, Server, Target } from '@plugproof/manifest-schema';
import type { LoadedConfig } from '../config.ts';

/** Servers that the user or the configuration names outright, with no package to read. */
export interface DirectTarget {
  readonly source?: undefined;
  readonly path: string;
  readonly folder: string;
  /** Who named it. */
  readonly from: 'flag' | 'file';
  readonly entries: Readonly<Record<string, ConfigServer>>;
  read(): Promise<Target>;
}

type Maker = (hosts: readonly HostId[]) => DirectTarget;

const SECRET_REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;

export const secretsIn = (value: unknown): string[] =>
  Array.from(JSON.stringify(value ?? '').matchAll(SECRET_REFERENCE), ([, name = '']) => name);

export const withReferences = (text: string): string =>
  text.replace(SECRET_REFERENCE, (_, name: string) => variableRef(name));

export const commandTarget = ([command, ...args]: readonly string[]): Maker =>
  direct('main', 'main', 'command', { main: { command, args } });

export function remoteTarget(url: string): Maker {
  if (!URL.canParse(url)) throw new PlugproofError('usage', `${redact(url)} is not a valid URL`);
  const { host, origin, pathname } = new URL(url);
  // The user info and the query are left out of the name, since that is where keys are put.
  return direct(host, redact(`${origin}${pathname}`), 'remote', { main: { url } });
}

export const configuredTarget = (servers: Readonly<Record<string, ConfigServer>>, config?: LoadedConfig): Maker =>
  direct('servers', config?.file ?? 'servers', 'command', servers, config);

function direct(
  name: string,
  path: string,
  format: Format,
  entries: DirectTarget['entries'],
  config?: LoadedConfig,
): Maker {
  return (hosts) => {
    const files = memorySnapshot(config?.bytes ? { [config.name]: config.bytes } : {});
    const servers = Object.entries(entries).map(([key, entry]) =>
      serverOf(key, entry, { format, hosts, file: config?.name ?? '' }),
    );
    const target: Target = {
      name,
      dir: '',
      file: config?.name,
      formats: [format],
      listings: [],
      tree: files,
      files,
      folderName: name,
      origin: format === 'remote' ? 'remote' : 'command',
      hosts,
      readings: [],
      servers,
      hooks: [],
      components: [],
      problems: [],
    };
    return {
      path,
      folder: posix.dirname(config?.file ?? '.'),
      from: config ? 'file' : 'flag',
      entries,
      read: async () => target,
    };
  };
}

function serverOf(
  name: string,
  entry: ConfigServer,
  { format, hosts, file }: { format: Format; hosts: readonly HostId[]; file: string },
): Server {
  const at = (...path: (string | number)[]) => ({ file, pointer: toPointer('servers', name, ...path) });
  const one = (key: 'command' | 'url'): Located<string> | undefined => {
    const value = entry[key];
    return value === undefined ? undefined : { value, at: at(key) };
  };
  const many = (key: 'env' | 'headers') =>
    Object.fromEntries(Object.entries(entry[key] ?? {}).map(([item, value]) => [item, { value, at: at(key, item) }]));
  const args = (entry.args ?? []).map((value, index) => ({ value, at: at('args', index) }));
  return {
    name,
    format,
    hosts,
    at: at(),
    declared: file
      ? { command: one('command'), url: one('url'), args, env: many('env'), headers: many('headers') }
      : { args: [], env: {}, headers: {} },
    launch: launchOf(entry),
    variables: [...new Set(secretsIn(entry))].map((variable) => ({ name: variable, required: true, secret: true })),
  };
}

function launchOf({ command = '', args = [], env, cwd = '.', serves, url, transport, headers }: ConfigServer): Launch {
  const mapped = (values: Readonly<Record<string, string>> = {}) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, withReferences(value)]));
  if (url !== undefined) return { kind: 'remote', url: withReferences(url), transport, headers: mapped(headers) };
  const folder = posix.isAbsolute(cwd) ? cwd : `${PLACES.package}/${posix.normalize(cwd)}`.replace(/\/\.?\/?$/, '');
  return { kind: 'stdio', command, args: args.map(withReferences), env: mapped(env), cwd: folder, serves };
}
