import { type HostId, isObject, type JsonObject } from '@plugproof/core';
import { readServeCommand } from '@plugproof/core/internal';
import { CLIENTS } from '@plugproof/manifest-schema';
import type { Edit } from '../edits.ts';
import { addServer } from './add-server.ts';
import { inDialect } from './dialect.ts';
import { clientFile, readIfThere, type Surroundings } from './files.ts';
import { referenceTo } from './references.ts';
import { entryAt, replaceServer } from './replace-server.ts';

/** A host's entry for a locked server. */
export interface ServeEntry {
  readonly name: string;
  readonly command: readonly string[];
  readonly secrets: readonly string[];
  /** Written as they are. */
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
  readonly entry: JsonObject;
  readonly notes: readonly string[];
}

/** What says how a server is started or reached, in any host's dialect. The user's other settings stay. */
const LAUNCH_KEYS =
  /^(?:type|transport|transportType|command|args|cwd|env|env_vars|envFile|url|httpUrl|serverUrl|headers|headersHelper|http_headers|env_http_headers|bearer_token_env_var|oauth|oauth_resource|scopes)$/;

/** Adds the entry, or brings up to date one that serves this name already. Throws `refused` if another has the name. */
export async function planServeEntry(
  wanted: ServeEntry,
  { host, scope, replacing }: EntryPlace,
  surroundings: Surroundings,
): Promise<ServeEdit> {
  const client = CLIENTS[host];
  const file = {
    ...client,
    ...readIfThere(replacing?.file ?? clientFile(host, scope, surroundings.env), surroundings),
  };
  const path = replacing?.path ?? [client.key, wanted.name];
  const old = await entryAt(file, path);
  const isOurs = old && readServeCommand(String(old.command), [old.args].flat().map(String))?.name === wanted.name;
  // A value that the user has put there, such as a key for a host that cannot refer to one, stays.
  const given = Object.entries((isOurs || replacing) && isObject(old?.env) ? old.env : {});
  const values = { ...Object.fromEntries(given.filter(([name]) => wanted.secrets.includes(name))), ...wanted.values };
  const [command, ...args] = wanted.command;
  const env = Object.fromEntries(
    wanted.secrets.filter((name) => !(name in values)).map((name) => [name, referenceTo(name)]),
  );
  const { entry: own, notes } = inDialect(host, { command, args, env }, file.file);
  const fresh = Object.keys(values).length > 0 ? { ...own, env: { ...(own.env as object), ...values } } : own;
  if (!old || !(isOurs || replacing))
    return { host, edit: await addServer(file, wanted.name, fresh), entry: own, notes };
  const settings = Object.entries(old).filter(([key]) => !LAUNCH_KEYS.test(key));
  return {
    host,
    edit: await replaceServer(file, path, { ...fresh, ...Object.fromEntries(settings) }),
    entry: own,
    notes,
  };
}
