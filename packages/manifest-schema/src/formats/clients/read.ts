import { HOST_NAMES, type HostId, suggest } from '@plugproof/core';
import { type Quirk, readDocument } from '../../document.ts';
import type { Field } from '../../field.ts';
import { HOST_LIST, HOSTS } from '../../hosts/index.ts';
import { peekJson, readJson } from '../../json-file.ts';
import type { Format, ReadInput, Reading, Server } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { type ReadContext, readingOf } from '../../reader.ts';
import { refuseWrapper, stringsOf, unlessRejected } from '../../servers.ts';
import { expectType } from '../../shape.ts';
import { clientFilesIn, hostByPath } from './detect.ts';
import type { ClientProfile } from './dialect.ts';
import { readServers } from './servers.ts';

const SET_UP: readonly Format[] = ['client-config', 'project'];
const KEYS = ['mcpServers', 'servers', 'mcp_servers'];

/** One reading for each client file of a folder, or for each host that a named file is judged for. */
export async function readClientConfigs(input: ReadInput, around: ReadContext): Promise<Reading[]> {
  const { file, files, folderName, onlyHosts, formats } = input;
  if (file !== undefined) {
    const hosts = onlyHosts ?? [hostByPath(folderName, file) ?? hostByShape(input, file)];
    return Promise.all(hosts.map((host) => readFile(input, file, host)));
  }
  const own = clientFilesIn(files).filter(([, host]) => onlyHosts?.includes(host) ?? true);
  const readings = await Promise.all(own.map(([path, host]) => readFile(input, path, host)));
  if (formats.some((format) => !SET_UP.includes(format)))
    return readings.map((reading) => unstarted(hostless(reading)));
  const hasPackage = around.formatsInTree().some((format) => !SET_UP.includes(format) && format !== 'skill');
  return hasPackage ? readings.map(unstarted) : readings;
}

/** In a repository of packages, a client file sets up the developers' tools. It is checked, but it does not ship. */
const unstarted = (reading: Reading): Reading => ({
  ...reading,
  servers: reading.servers.map((server) => ({
    ...server,
    words: undefined,
    unstarted: { code: 'not-shipped', reason: `it does not ship; gate ${server.at.file} by name to start it` },
  })),
});

/** A client file beside a package does not say which hosts that package is for, so its host is left out. */
const hostless = (reading: Reading): Reading => ({
  ...reading,
  hosts: [],
  servers: reading.servers.map((server) => ({ ...server, hosts: [] })),
  problems: reading.problems.map((problem) => ({ ...problem, hosts: [] })),
});

/** Undefined for `mcpServers`, which most hosts share. */
function hostByShape({ files }: ReadInput, file: string): HostId | undefined {
  const first = (test: (client: ClientProfile) => boolean) => HOST_LIST.find(({ client }) => test(client))?.client.host;
  if (file.endsWith('.toml')) return first(({ syntax }) => syntax === 'toml');
  const root = peekJson(files, file);
  if (root.get('mcpServers').present || !(root.get('servers').present || root.get('mcp').present)) return undefined;
  return first(({ key }) => key === 'servers');
}

async function readFile(input: ReadInput, file: string, host: HostId | undefined): Promise<Reading> {
  const log = new Problems(host ? [host] : []);
  const client = host && HOSTS[host].client;
  const root = await parse(log, input, file, client);
  const entries = root ? serverLists(log, root, client) : [];
  const servers = readServers(log, input, { file, client, root, lists: entries });
  if (client) checkReferences(log, input, client, servers);
  // The file's own keys are settings, so they give the target no name or version.
  return readingOf('client-config', log, file, undefined, { servers: unlessRejected(log, servers) });
}

function checkReferences(log: Problems, { shownAs }: ReadInput, client: ClientProfile, servers: Server[]): void {
  if (!client.referencesOnlyIn || shownAs?.includes(client.referencesOnlyIn)) return;
  const first = servers.flatMap(({ declared }) => stringsOf(declared)).find(({ value }) => value.includes('${env:'));
  const message = `the CLI of ${HOST_NAMES[client.host]} passes \${env:…} on as text; only its editor extension replaces it`;
  const fix = 'For the CLI, leave the variable out: a server inherits it.';
  if (first) log.add('objection', 'unresolved-placeholder', first.at, message, fix);
}

async function parse(
  log: Problems,
  { files }: ReadInput,
  file: string,
  client?: ClientProfile,
): Promise<Field | undefined> {
  const { syntax, confirmed } = client ?? { syntax: 'jsonc', confirmed: false };
  if (client && (syntax === 'toml') !== file.endsWith('.toml')) {
    const message = `${HOST_NAMES[client.host]} keeps its servers in ${syntax === 'toml' ? 'TOML' : 'JSON'}`;
    log.add(
      'reject',
      'no-manifest',
      { file },
      message,
      `Write them in its own file: ${client.projectFile ?? client.userFiles[0]}.`,
    );
    return undefined;
  }
  if (syntax === 'toml') return (await import('../../toml-file.ts')).readToml(log, files, file, 'reject');
  const document = readDocument(files, file);
  // Hosts make these files empty, and read them as having no servers.
  if (document?.error && document.text.trim() === '' && files.entry(file)?.size === document.text.length)
    return undefined;
  const accepted: Quirk['kind'][] = client?.refusesBom ? [] : ['bom'];
  if (syntax === 'jsonc') accepted.push('comment');
  if (syntax === 'jsonc' && !client?.refusesTrailingCommas) accepted.push('trailing-comma');
  if (file === client?.lenientFile) accepted.push('bom', 'comment', 'trailing-comma');
  return readJson(log, files, file, confirmed || document?.error ? 'reject' : 'objection', accepted);
}

/** The maps of servers that the host reads: its key, and in a settings file the places where it also looks. */
function serverLists(log: Problems, root: Field, client: ClientProfile | undefined): Field[] {
  const key = client?.key ?? KEYS.find((name) => root.get(name).present) ?? 'mcpServers';
  const lists = [root, ...(client?.sections?.(root) ?? [])]
    .map((part) => part.get(key))
    .filter(({ present }) => present);
  if (lists.length > 0) return lists.filter((list) => expectType(log, list, 'object', 'reject'));

  const other = root.members().find(({ name, object }) => object && (KEYS.includes(name) || suggest(name, [key])));
  if (other) {
    refuseWrapper(log, other, key, 'skip');
    return [other];
  }
  const bare = root.members().some((entry) => entry.get('command').present || entry.get('url').present);
  if (!bare || !root.file.endsWith('mcp.json')) return [];
  // A plugin needs no wrapper, and a folder with only this file can be one.
  const mayBePlugin = client?.sharesFileWithPlugins;
  log.add(
    mayBePlugin ? 'advice' : 'skip',
    'missing-field',
    root.at,
    `the servers are not inside "${key}"${mayBePlugin ? ', so only a plugin loads them' : ''}`,
    `Wrap them: { "${key}": { … } }.`,
  );
  return [root];
}
