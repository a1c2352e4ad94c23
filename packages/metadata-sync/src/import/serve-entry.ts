import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { type HostId, isObject, type JsonObject } from '@plugproof/core';
import { readServeCommand } from '@plugproof/core/internal';
import { CLIENTS, userPath } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import type { Edit } from '../edits.ts';
import { addServer } from './add-server.ts';
import { inDialect } from './dialect.ts';
import { clientFile, readIfThere, type Surroundings } from './files.ts';
import { referenceTo } from './references.ts';
import { entryAt, replaceServer } from './replace-server.ts';

interface Served {
  readonly name: string;
  /** Its real path. */
  readonly lock: string;
  readonly secrets: readonly string[];
}

/** A host's entry for a locked server. */
export interface ServeEntry extends Served {
  /** The words that start plugproof. */
  readonly program: readonly string[];
  /** Variables that are written as they are. */
  readonly values: Readonly<Record<string, string>>;
}

export interface EntryPlace {
  readonly host: HostId;
  readonly scope?: 'project' | 'user';
  /** An entry of the host's that this one is to replace, whatever it starts. */
  readonly replacing?: { readonly file: string; readonly path: readonly string[] };
}

export interface ServeEdit {
  readonly host: HostId;
  readonly edit: Edit;
  /** Without any value that was in the file already. */
  readonly entry: JsonObject;
  readonly notes: readonly string[];
}

/** What says how a server is started or reached, in any host's dialect. The user's other settings stay. */
const LAUNCH_KEYS =
  /^(?:type|transport|transportType|command|args|cwd|env|env_vars|envFile|url|httpUrl|serverUrl|headers|headersHelper|http_headers|env_http_headers|bearer_token_env_var|oauth|oauth_resource|scopes)$/;

const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});
const textsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

function serves(entry: JsonObject, { name, lock }: Served, { cwd }: Pick<Surroundings, 'cwd'>): boolean {
  const command = readServeCommand(String(entry.command), textsIn(entry.args));
  const path = resolve(cwd, command?.lock ?? 'plugproof.lock');
  return command?.name === name && (existsSync(path) ? realpathSync(path) : path) === lock;
}

/** Adds the entry, or brings up to date one that serves this very server. Throws `refused` if another has the name. */
export async function planServeEntry(
  served: ServeEntry,
  { host, scope, replacing }: EntryPlace,
  surroundings: Surroundings,
): Promise<ServeEdit> {
  const client = CLIENTS[host];
  const file = {
    ...client,
    ...readIfThere(replacing?.file ?? clientFile(host, scope, surroundings.env), surroundings),
  };
  const path = replacing?.path ?? [client.key, served.name];
  const old = await entryAt(file, path);
  const isOurs = old !== undefined && serves(old, served, surroundings);
  // A value that the user has put there, such as a key for a host that cannot refer to one, stays.
  const given = Object.entries(objectIn(old?.env)).filter(([name]) => isOurs || served.secrets.includes(name));
  const values = { ...Object.fromEntries(given), ...served.values };
  // Claude Code hides each of an entry's arguments in an error, and a refusal has to name the lock.
  const [command, ...args] = [...served.program, 'serve', served.name, `--lock=${served.lock}`];
  const referred = served.secrets.filter((name) => !(name in values)).map((name) => [name, referenceTo(name)]);
  const { entry, notes } = inDialect(host, { command, args, env: Object.fromEntries(referred) }, file.file);
  const fresh = Object.keys(values).length > 0 ? { ...entry, env: { ...objectIn(entry.env), ...values } } : entry;
  if (!old || !(isOurs || replacing)) return { host, edit: await addServer(file, served.name, fresh), entry, notes };
  const settings = Object.fromEntries(Object.entries(old).filter(([key]) => !LAUNCH_KEYS.test(key)));
  const next = isOurs ? refreshed(old, fresh, served, host) : { ...fresh, ...settings };
  return { host, edit: await replaceServer(file, path, next), entry, notes };
}

/** It gains the variables that it lacks. Paths of Node and plugproof are renewed, and a command that was shortened stays. */
function refreshed(old: JsonObject, fresh: JsonObject, { program }: ServeEntry, host: HostId): JsonObject {
  const { passEnvKey = '' } = HOSTS[host].client;
  const passed = [...new Set([old, fresh].flatMap((entry) => textsIn(entry[passEnvKey])))];
  const flags = textsIn(old.args);
  const [command = '', ...args] = [...program, ...flags.slice(flags.indexOf('serve'))];
  return {
    ...old,
    ...(isAbsolute(String(old.command)) && isAbsolute(command) && flags.includes('serve') && { command, args }),
    ...(fresh.env !== undefined && { env: fresh.env }),
    ...(passed.length > 0 && { [passEnvKey]: passed }),
  };
}

/** The values that the entries for a server in this user's own files spell out for its secrets. */
export async function valuesInHosts(served: Served, surroundings: Surroundings): Promise<Record<string, string>> {
  const values: Record<string, string> = {};
  for (const client of Object.values(CLIENTS)) {
    for (const name of client.userFiles.flatMap((pattern) => userPath(pattern, surroundings.env) ?? [])) {
      const read = async () => entryAt({ ...client, ...readIfThere(name, surroundings) }, [client.key]);
      // A broken or unreadable file of some other host is no reason to stop.
      const entries = await read().catch(() => undefined);
      for (const entry of Object.values(entries ?? {})
        .filter(isObject)
        .filter((each) => serves(each, served, surroundings)))
        for (const [variable, value] of Object.entries(objectIn(entry.env)))
          if (served.secrets.includes(variable) && typeof value === 'string' && !value.includes('${'))
            values[variable] = value;
    }
  }
  return values;
}
