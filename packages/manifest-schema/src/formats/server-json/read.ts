import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { dropsSomething, Problems } from '../../problems.ts';
import { type ReadContext, readingOf } from '../../reader.ts';
import { parseEntry, type RegistryEntry } from './entry.ts';
import { checkOwnership } from './ownership.ts';
import { checkPublishing } from './publish.ts';
import { registryServers } from './servers.ts';
import { checkShape } from './shape.ts';
import { findSources } from './sources.ts';
import { checkStamps } from './stamps.ts';

export function readServerJson(input: ReadInput, { earlier }: ReadContext): Reading {
  const file = input.file ?? 'server.json';
  const log = new Problems([]);
  const root = readJson(log, input.files, file, 'reject', ['bom']);
  const entry = root && parseEntry(root);
  if (root && entry) check(log, root, entry, input);
  const servers = entry ? registryServers(entry, findSources(entry, input, earlier)) : [];
  return readingOf('server-json', log, file, root, { version: entry?.version.located, servers });
}

function check(log: Problems, root: Field, entry: RegistryEntry, { origin, files }: ReadInput): void {
  const broken = checkShape(log, root);
  const releases = entry.packages.flatMap(({ field }) => [field.get('version'), field.get('identifier')]);
  checkStamps(log, [entry.version, ...releases], broken, origin === 'file');
  const outdated = log.list.some(({ kind, at }) => kind === 'registry-schema' && at.key);
  if (outdated) return;
  const reported = new Set(
    [...log.list.filter(dropsSomething).map(({ at }) => at), ...broken].map(({ pointer }) => pointer),
  );
  const found = new Problems([]);
  checkPublishing(found, root, entry);
  const refused = found.list.filter(({ at }) => !reported.has(at.pointer));
  // A key that is refused is not also one that publishing drops.
  const pointers = new Set(refused.map(({ at }) => at.pointer));
  for (const problem of [...log.list.splice(0), ...refused])
    if (problem.kind !== 'unknown-key' || !pointers.has(problem.at.pointer)) log.list.push(problem);
  if (origin === 'folder') checkOwnership(log, files, entry);
}
