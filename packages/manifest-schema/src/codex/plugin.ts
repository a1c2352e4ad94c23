import type { Snapshot } from '@plugproof/core';
import { Field } from '../field.ts';
import { readJson } from '../json-file.ts';
import { listingField } from '../listings.ts';
import type { Component, ReadInput, Reading } from '../model.ts';
import { kindOf } from '../paths.ts';
import { Problems } from '../problems.ts';
import { expectType, quote, requireKey } from '../shape.ts';
import { loadSkills } from '../skills/load.ts';
import { readHooks } from './hooks.ts';
import { checkManifest } from './manifest.ts';
import { partObjects, partPaths } from './parts.ts';
import { readServers } from './servers.ts';

/** In the order that Codex tries them. */
const MANIFESTS = ['.codex-plugin/plugin.json', '.claude-plugin/plugin.json', '.cursor-plugin/plugin.json'] as const;

/** A plugin as Codex 0.177.3 installs and loads it. */
export async function readCodexPlugin(input: ReadInput): Promise<Reading | Reading[]> {
  const { files } = input;
  if (input.formats.includes('agent-plugin')) return [];
  const log = new Problems(['codex']);
  const file = MANIFESTS.find((path) => kindOf(files, path));
  const entries = listingsFor(input);
  const read = file ? readJson(log, files, file, 'reject') : standIn(log, entries);
  const manifest = read ?? new Field({}, file ?? MANIFESTS[0]);
  checkManifest(log, files, manifest);
  if (file && read) checkName(log, manifest, input.folderName, entries);

  const skillFolders = partPaths(log, files, manifest.get('skills'), ['string', 'strings'], 'skills');
  const components = [
    ...(await loadSkills(log, input, skillFolders, 'codex')),
    ...readApps(log, files, manifest.get('apps')),
  ];
  const hooks = partObjects(
    log,
    files,
    manifest.get('hooks'),
    ['string', 'strings', 'object'],
    'hooks/hooks.json',
  ).flatMap(({ root, loads }) => {
    const found = readHooks(log, files, root);
    return loads ? found : [];
  });
  const servers = partObjects(log, files, manifest.get('mcpServers'), ['string', 'object'], '.mcp.json').flatMap(
    ({ root, loads }) =>
      readServers(log, input, root).map((server) => (loads ? server : { ...server, launch: undefined })),
  );
  return {
    format: 'codex',
    hosts: log.hosts,
    manifest: file && { file, value: read?.object },
    name: manifest.get('name').located,
    version: file && manifest.get('version').located,
    servers: log.rejected ? servers.map((server) => ({ ...server, launch: undefined })) : servers,
    hooks,
    components,
    problems: log.list,
  };
}

/** Codex reads its own marketplace if there is one, and otherwise another host's. */
function listingsFor({ listings, onlyHosts }: ReadInput): Field[] {
  const own = listings.filter((listing) => listing.format === 'codex-marketplace');
  return (own.length > 0 || !onlyHosts ? own : listings).map(listingField);
}

/** With no manifest, a marketplace entry that says more than where the plugin is stands in for one. */
function standIn(log: Problems, [entry]: readonly Field[]): Field | undefined {
  if (entry?.members().some(({ name }) => !['name', 'source', 'policy', 'category'].includes(name))) return entry;
  log.add(
    'reject',
    'no-manifest',
    entry?.get('source').at ?? { file: '.' },
    'Codex finds no manifest for this plugin',
    `Add ${MANIFESTS[0]}.`,
  );
  return undefined;
}

function checkName(log: Problems, manifest: Field, folderName: string, entries: readonly Field[]): void {
  const field = manifest.get('name');
  if (field.present && field.value !== null && field.text === undefined) return;
  const name = field.text?.trim() ? field.text : folderName;
  const other = entries
    .map((entry) => entry.get('name').text)
    .find((listed) => listed !== undefined && listed !== name);
  if (other !== undefined) {
    log.add(
      'reject',
      'name-mismatch',
      field.at,
      `the plugin is called ${quote(name)}, but its marketplace entry ${quote(other)}`,
    );
  } else if (field.text?.trim() && !/^[\w-]+(?:\.[\w-]+)*$/.test(name)) {
    log.add(
      'reject',
      'invalid-name',
      field.at,
      `a plugin cannot be called ${quote(name)}`,
      'Use lower-case letters, digits and hyphens.',
    );
  } else if (!field.text?.trim()) {
    log.add(
      'objection',
      'missing-field',
      field.at,
      '"name" is missing, so the name of the folder is used',
      'Add "name".',
    );
  }
}

function readApps(log: Problems, files: Snapshot, field: Field): Component[] {
  if (field.present && field.text === undefined) return [];
  return partObjects(log, files, field, 'string', '.app.json').flatMap(({ root, loads }) => {
    const apps = requireKey(log, root, 'apps', 'object', 'skip') ? root.get('apps').members() : [];
    const sound = apps.filter(
      (app) => expectType(log, app, 'object', 'skip') && requireKey(log, app, 'id', 'string', 'skip'),
    );
    if (!loads || sound.length < apps.length) return [];
    return apps.map(({ name }): Component => ({ kind: 'app', name, file: root.file, hosts: log.hosts }));
  });
}
