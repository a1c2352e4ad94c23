import { isAbsolute, join, resolve } from 'node:path';
import { PLACES } from '@plugproof/core';
import type { ServeCommand } from '@plugproof/core/internal';
import type { Server } from '@plugproof/manifest-schema';
import { declaringServers, HOST_LIST } from '@plugproof/manifest-schema/internal';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspected.ts';
import { LOCK_FILE } from '../lock/file.ts';
import { realPath } from '../paths.ts';
import { servedAs } from './served.ts';

/** One server as one place of a file declares it, however many hosts read that place. */
export interface Entry {
  readonly server: Server;
  readonly served?: ServeCommand;
  /** The folder that its host starts it in, for an entry in a project's file. A user's or a plugin's starts in any. */
  readonly project?: string;
  /** The plugin's own folder. */
  readonly root?: string;
}

export function entriesOf({ found, target }: Inspected, context: Context): Entry[] {
  const byPlace = new Map<string, Server>();
  for (const server of declaringServers(target)) {
    const key = JSON.stringify([server.at.file, server.at.pointer ?? server.at.offset ?? server.name]);
    const earlier = byPlace.get(key);
    // What one host takes to be switched off, another may start.
    if (!earlier || (earlier.disabled && !server.disabled)) byPlace.set(key, server);
  }
  const root = found.kind === 'package' ? join(found.source.root, found.candidate.dir) : undefined;
  return Array.from(byPlace.values(), (server) => ({
    server,
    served: servedAs(server),
    root,
    project: found.kind === 'direct' ? found.workingFolder : projectOf(server, root ?? context.cwd, context),
  }));
}

function projectOf({ format, at }: Server, root: string, { env }: Context): string | undefined {
  if (format !== 'client-config') return undefined;
  const file = join(root, at.file);
  const own = HOST_LIST.map(({ client }) => client.projectFile).find((name) => name && file.endsWith(join('/', name)));
  const folder = own && resolve(file.slice(0, -own.length));
  // In the home folder, such a file is the user's own.
  const home = env.HOME ?? env.USERPROFILE;
  return folder && !(home && realPath(home) === realPath(folder)) ? folder : undefined;
}

const REFERENCE = /\$\{(?:env:)?([\w/]+)(?::-([^}]*))?\}|\$(\w+)|<(?:env:)?(\w+)>/g;

/** A value with the host's variables filled in. Undefined when one of them cannot be known here. */
export function expand(text: string, { project, root }: Entry, { env }: Context): string | undefined {
  const lookUp = (name: string) => {
    if (/^(?:workspace(?:Folder|Root)|cwd|PWD|CLAUDE_PROJECT_DIR|project)$/.test(name)) return project;
    if (/^(?:\w*PLUGIN_ROOT|extensionPath|__dirname)$/.test(name)) return root;
    if (name === 'package') return project ?? root;
    if (name === 'userHome' || name === 'home') return env.HOME ?? env.USERPROFILE;
    return name === '/' || name === 'pathSeparator' ? '/' : env[name];
  };
  let isKnown = true;
  const filled = text.replace(REFERENCE, (_, braced?: string, fallback?: string, bare?: string, spelt?: string) => {
    const value = lookUp(braced ?? bare ?? spelt ?? '') ?? fallback;
    isKnown &&= value !== undefined;
    return value ?? '';
  });
  return isKnown ? filled : undefined;
}

/** The entry's `cwd`, unless its host ignores that or it names the project. */
export function ownFolder({ server: { declared, launch, format } }: Entry) {
  const inProject = launch?.kind === 'stdio' && [PLACES.project, PLACES.package].some((place) => place === launch.cwd);
  return inProject && format === 'client-config' ? undefined : declared.cwd;
}

/** The absolute path that a value of the entry names. Undefined when that depends on where or how the host is started. */
export function locate(path: string, entry: Entry, context: Context): string | undefined {
  const from = (text: string, base: string | undefined) => {
    const filled = expand(text, entry, context);
    if (filled === undefined) return undefined;
    return isAbsolute(filled) ? resolve(filled) : base && resolve(base, filled);
  };
  const cwd = ownFolder(entry);
  return from(path, cwd ? from(cwd.value, entry.project) : entry.project);
}

/** The lock that `serve` would read. */
export const lockOf = (entry: Entry, context: Context): string | undefined =>
  locate(entry.served?.lock ?? LOCK_FILE, entry, context);
