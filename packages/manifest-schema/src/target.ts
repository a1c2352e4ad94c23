import { HOST_NAMES, type HostId, isObject } from '@plugproof/core';
import { mapLaunch, spell } from '@plugproof/core/internal';
import { findCandidates } from './discover.ts';
import { readDocument } from './document.ts';
import { readJson } from './json-file.ts';
import type { Component, Format, Hook, Problem, ReadInput, Reading, Server, Target } from './model.ts';
import { mergeProblems, Problems, poolHosts } from './problems.ts';
import type { Reader } from './reader.ts';
import { READERS } from './readers.ts';
import { expectType } from './shape.ts';

/** Reads a candidate in each of its formats, the way that each host would. A fault in it is a Problem, never a throw. */
export async function readTarget(input: ReadInput): Promise<Target> {
  const { onlyHosts } = input;
  const readers = chooseReaders(input);
  const readings: Reading[] = [];
  const around = {
    earlier: readings,
    formatsInTree: () => findCandidates(input.tree, input).flatMap(({ formats }) => formats),
  };
  for (const reader of readers) readings.push(...[await reader.read(input, around)].flat().map(withLaunches));
  const all = <T extends { readonly hosts: readonly HostId[] }>(pick: (reading: Reading) => readonly T[]): T[] =>
    narrow(readings.flatMap(pick), onlyHosts);
  const servers = all((reading) => reading.servers);
  // A project's package files are its application's, and one file has none beside it.
  const hasPackageFiles = input.file === undefined && !input.formats.includes('project');
  const packageJson = hasPackageFiles ? readDocument(input.files, 'package.json')?.value : undefined;
  return {
    ...input,
    formats: readers.length > 0 ? [...new Set(readers.map((reader) => reader.format))] : input.formats,
    name: readings.find((reading) => reading.name?.value)?.name?.value ?? input.file ?? input.folderName,
    version: readings.find((reading) => reading.version)?.version?.value,
    hosts: onlyHosts ?? [...new Set(readings.flatMap((reading) => reading.hosts))],
    readings,
    servers: servers.filter((server) => !isDuplicate(server)),
    duplicates: servers.filter(isDuplicate),
    hooks: poolHosts<Hook>(
      all((reading) => reading.hooks),
      ({ at }) => `${at.file}\0${at.pointer}`,
    ),
    components: poolHosts<Component>(
      all((reading) => reading.components),
      (part) => `${part.file}\0${part.kind === 'app' ? part.name : part.kind}`,
    ),
    problems: mergeProblems([
      ...all((reading) => reading.problems),
      ...unservedHosts(input, readings),
      ...(!hasPackageFiles || readers.some((reader) => reader.format === 'npm')
        ? []
        : brokenPackageJson(input, packageJson)),
      ...(!hasPackageFiles || input.formats.includes('python') || !input.files.entry('pyproject.toml')
        ? []
        : await brokenPyproject(input)),
    ]),
    packageJson: isObject(packageJson) ? packageJson : undefined,
  };
}

const withLaunches = (reading: Reading): Reading => ({
  ...reading,
  servers: reading.servers.map((server) => ({ ...server, launch: server.words && mapLaunch(server.words, spell) })),
});

const isDuplicate = ({ unstarted }: Server): boolean => unstarted?.code === 'duplicate';

const has = (formats: readonly Format[], test: (reader: Reader) => unknown): boolean =>
  READERS.some((reader) => formats.includes(reader.format) && test(reader));

/** Some hosts also load what was made for others, so naming one of them brings its reader in. */
function chooseReaders({ formats: own, onlyHosts }: ReadInput): Reader[] {
  const formats = [...own];
  for (const { format, kind, hosts, loadsOthers } of READERS) {
    const host = hosts.find((one) => onlyHosts?.includes(one));
    if (!loadsOthers || !host || !has(own, (reader) => reader.kind === kind)) continue;
    if (!has(own, (reader) => reader.kind === kind && reader.hosts.includes(host))) formats.push(format);
  }
  return READERS.filter(
    ({ format, hosts }) =>
      formats.includes(format) && (!onlyHosts || hosts.length === 0 || hosts.some((host) => onlyHosts.includes(host))),
  );
}

/** Keeps what concerns the named hosts, or no host in particular. */
function narrow<T extends { readonly hosts: readonly HostId[] }>(items: T[], onlyHosts?: readonly HostId[]): T[] {
  if (!onlyHosts) return items;
  return items.flatMap((item) => {
    const hosts = item.hosts.filter((host) => onlyHosts.includes(host));
    return item.hosts.length === 0 || hosts.length > 0 ? [{ ...item, hosts }] : [];
  });
}

/** A host that was named, and finds nothing of its own in the folder. */
function unservedHosts({ onlyHosts = [], formats, files, file }: ReadInput, readings: readonly Reading[]): Problem[] {
  const unserved = onlyHosts.filter((host) => !readings.some((reading) => reading.hosts.includes(host)));
  if (unserved.length === 0 || has(formats, (reader) => reader.hosts.length === 0)) return [];
  const markers = READERS.filter((reader) => formats.includes(reader.format)).flatMap((reader) => reader.markers);
  const at = { file: file ?? markers.find((marker) => files.entry(marker)) ?? '.' };
  return unserved.map((host) => ({
    kind: 'no-manifest',
    effect: 'reject',
    hosts: [host],
    at,
    message: `${HOST_NAMES[host]} finds nothing here that it can load`,
  }));
}

/** No host reads a plugin's package.json, but Node and npm do. */
function brokenPackageJson({ files }: ReadInput, value: unknown): readonly Problem[] {
  if (value === undefined && !files.entry('package.json')) return [];
  const log = new Problems([]);
  const root = readJson(log, files, 'package.json', 'skip', ['bom']);
  if (root?.object) expectType(log, root.get('version'), 'string', 'objection');
  return log.list;
}

/** A broken pyproject.toml is reported, since its version could otherwise not be compared with the manifests'. */
async function brokenPyproject({ files }: ReadInput): Promise<readonly Problem[]> {
  const log = new Problems([]);
  (await import('./toml-file.ts')).readToml(log, files, 'pyproject.toml', 'skip');
  return log.list;
}
