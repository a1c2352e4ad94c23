import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { dropsSomething, Problems } from '../../problems.ts';
import type { ReadContext } from '../../reader.ts';
import { parseEntry, type RegistryEntry } from './entry.ts';
import { checkOwnership } from './ownership.ts';
import { refusals } from './publish.ts';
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
  return {
    format: 'server-json',
    hosts: [],
    manifest: { file, value: root?.object },
    name: root?.get('name').located,
    version: entry?.version.located,
    servers: entry ? registryServers(entry, findSources(entry, input, earlier)) : [],
    hooks: [],
    components: [],
    problems: log.list,
  };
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
  const refused = [...refusals(root, entry)].filter(({ field }) => !reported.has(field.pointer));
  // A key that is refused is not also one that publishing drops.
  const pointers = new Set<string | undefined>(refused.map(({ field }) => field.pointer));
  for (const problem of log.list.splice(0))
    if (problem.kind !== 'unknown-key' || !pointers.has(problem.at.pointer)) log.list.push(problem);
  for (const { field, message, fix, unconfirmed } of refused) {
    log.add(unconfirmed ? 'objection' : 'reject', 'registry-rule', field.at, message, fix);
  }
  if (origin === 'folder') checkOwnership(log, files, entry);
}
