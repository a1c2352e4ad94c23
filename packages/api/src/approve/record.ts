import { basename } from 'node:path';
import { decodeText, digestOf, PlugproofError } from '@plugproof/core';
import {
  type Context,
  checkSharedPaths,
  keepInstall,
  type LockPlace,
  openKept,
  ServerState,
} from '@plugproof/engine/internal';
import {
  type EntryPlace,
  planServeEntry,
  readIfThere,
  type ServeEdit,
  textEdit,
  writeEdits,
} from '@plugproof/metadata-sync/internal';
import {
  entryDigest,
  type Lock,
  type LockEntry,
  lockedAs,
  parseLock,
  permitLocked,
  printLock,
} from '@plugproof/policy/internal';
import { DEFAULT_LIMITS } from '@plugproof/sandbox-launch';
import type { InstalledServer } from './installed.ts';
import type { ApproveOptions } from './types.ts';

/** Where `serve` finds the store and the acceptance. Hosts pass few variables on, so the entry must have these. */
const FOLDER_VARIABLES = ['XDG_CACHE_HOME', 'XDG_STATE_HOME'];

export interface Recording {
  /** As it was when the command began. */
  readonly lock: Lock;
  readonly place: LockPlace;
  readonly options: ApproveOptions;
  /** The host's entry that it takes the place of. */
  readonly installed?: InstalledServer;
}

/** Works out the hosts' entries, and writes nothing. Throws `refused` if a host cannot be given one. */
export async function planEntries(
  name: string,
  secrets: readonly string[],
  recording: Recording,
  context: Context,
): Promise<ServeEdit[]> {
  const {
    place,
    installed,
    options: { clients = [], scope, program = ['plugproof'] },
  } = recording;
  const folders = FOLDER_VARIABLES.flatMap((variable) =>
    context.env[variable] ? [[variable, context.env[variable]]] : [],
  );
  const kept = Object.entries({ ...installed?.prompts, ...installed?.values }).filter(([variable]) =>
    secrets.includes(variable),
  );
  const entry = {
    name,
    secrets,
    program,
    lock: place.path,
    values: Object.fromEntries([...folders, ...kept]),
  };
  const places: EntryPlace[] = installed
    ? [{ host: installed.host, replacing: installed }]
    : [...new Set(clients)].map((host) => ({ host, scope }));
  return Promise.all(places.map((each) => planServeEntry(entry, each, context)));
}

/** Installs the server, writes the lock and the hosts' entries together, and accepts it. Gives the files that changed. */
export async function record(entry: LockEntry, recording: Recording, context: Context): Promise<string[]> {
  const { name, server } = entry;
  const { place, installed, options } = recording;
  const permit = permitLocked(entry, entryDigest(entry), DEFAULT_LIMITS);
  if (!permit) throw new PlugproofError('refused', `${name} would not run in a sandbox that plugproof can verify`);
  checkSharedPaths(permit.workload.sharedPaths ?? [], context);
  const { kept } = server.code ? openKept(server, context) : {};
  // The Node that it asks for may be there by now.
  if (server.code && (!kept || kept.unmetNode)) await keepInstall(entry, permit, context);
  context.signal?.throwIfAborted();

  // The files are read only now, since a host or another approval may have changed them during the gate.
  const hosts = (await planEntries(name, server.secrets, recording, context)).map(({ edit }) => edit);
  const { before } = readIfThere(place.file, context);
  const now: Lock = before
    ? parseLock(decodeText(before, place.file).text, place.file)
    : { formatVersion: 1, servers: {} };
  if (digestOf(lockedAs(now, name)) !== digestOf(lockedAs(recording.lock, name)))
    throw new PlugproofError('not-written', `${place.file}: ${name} was changed by something else meanwhile`, {
      hint: 'Try again.',
    });
  const lock = textEdit(place.file, before, () =>
    printLock({ formatVersion: 1, servers: { ...now.servers, [name]: server } }),
  );
  const state = new ServerState(place, name, context);
  const replaced = installed && hosts[0]?.before;
  if (replaced) state.write(backupName(installed), replaced);
  const written = writeEdits([...(options.accept ? [] : [lock]), ...hosts], context);
  state.accept(entry, place, context);
  return written;
}

export const backupName = ({ host, file }: InstalledServer): string => `${host}-${basename(file).replace(/^\./, '')}`;
