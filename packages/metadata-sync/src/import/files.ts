import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  type AuditSink,
  decodeText,
  HOST_NAMES,
  type HostId,
  LIMITS,
  PlugproofError,
  readBounded,
  reasonOf,
} from '@plugproof/core';
import { CLIENTS, type ConfigServer, userPath } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { applyEdits, type Edit } from '../edits.ts';
import { addServer } from './add-server.ts';
import { type ClientEntry, inDialect } from './dialect.ts';

interface FileOptions {
  /** plugproof's own configuration. */
  readonly config: string;
  readonly scope?: 'project' | 'user';
}

export interface Surroundings {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly audit: AuditSink;
}

interface ClientPlan extends ClientEntry {
  readonly host: HostId;
  readonly file: string;
  readonly text: string;
}

export async function planClient(
  host: HostId,
  name: string,
  server: ConfigServer,
  { scope }: Pick<FileOptions, 'scope'>,
  { env }: Surroundings,
): Promise<ClientPlan> {
  const file = clientFile(host, scope, env);
  const { entry, notes } = inDialect(host, server, file);
  const { after } = await addServer({ ...CLIENTS[host], file }, name, entry);
  return { host, file, entry, notes, text: decodeText(after).text };
}

export function clientFile(host: HostId, scope: FileOptions['scope'], env: Surroundings['env']): string {
  const { projectFile, userFiles, defaultScope } = HOSTS[host].client;
  if (projectFile && (scope ?? defaultScope) !== 'user') return projectFile;
  if (scope === 'project')
    throw new PlugproofError('usage', `${HOST_NAMES[host]} has no file for a project`, { hint: 'Use --scope user.' });
  const paths = userFiles.flatMap((pattern) => userPath(pattern, env) ?? []);
  const path = paths.find((candidate) => existsSync(candidate)) ?? paths[0];
  if (path === undefined)
    throw new PlugproofError('usage', `the file of ${HOST_NAMES[host]} cannot be found, because HOME is not set`);
  return path;
}

export function readIfThere(file: string, { cwd }: Pick<Surroundings, 'cwd'>): Pick<Edit, 'file' | 'before'> {
  const path = resolve(cwd, file);
  return { file, before: existsSync(path) ? readBounded(path, LIMITS.fileBytes, file) : undefined };
}

/** Every edit is worked out before any is made, so that a refusal changes nothing. */
export async function planEdits(
  name: string,
  server: ConfigServer,
  clients: readonly ClientPlan[],
  options: FileOptions,
  surroundings: Surroundings,
): Promise<Edit[]> {
  const read = (file: string) => readIfThere(file, surroundings);
  const own = {
    ...read(options.config),
    initial: '{\n  "formatVersion": 1\n}\n',
    mayHaveIt: clients.length > 0,
  };
  const edits = [await addServer({ ...own, key: 'servers', syntax: 'jsonc' }, name, { ...server })];
  for (const { host, file, entry } of clients)
    edits.push(await addServer({ ...CLIENTS[host], ...read(file) }, name, entry));
  return edits;
}

/** Writes all the files or none, and returns the names of those that changed. */
export function writeEdits(edits: readonly Edit[], { cwd, audit }: Surroundings): string[] {
  const files = edits
    .filter(({ before, after }) => !before || Buffer.compare(before, after) !== 0)
    .map(({ file }) => file);
  try {
    applyEdits(edits, { cwd });
  } catch (error) {
    for (const file of files) audit.record('write', { outcome: 'failed', file, reason: reasonOf(error) });
    throw error;
  }
  for (const file of files) audit.record('write', { outcome: 'ok', file });
  return files;
}
