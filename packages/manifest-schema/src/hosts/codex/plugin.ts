import { Field } from '../../field.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { listingField } from '../../listings.ts';
import { adviseOnMetadata } from '../../metadata-advice.ts';
import { checkLoadsSomething, expectManifestName } from '../../misplaced.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { unlessRejected, withoutLaunch } from '../../servers.ts';
import { readApps } from './apps.ts';
import { convertedCommands } from './commands.ts';
import { loadHooks } from './hooks.ts';
import { checkSkillLinks } from './links.ts';
import { checkManifest, checkPluginName, refuseListedName } from './manifest.ts';
import { readManifestFile } from './manifest-file.ts';
import { partObjects, partPaths } from './parts.ts';
import { readServers } from './servers.ts';
import { skills } from './skills.ts';

/** In the order that Codex tries them. */
const MANIFESTS = ['.codex-plugin/plugin.json', '.claude-plugin/plugin.json', '.cursor-plugin/plugin.json'] as const;

/** A plugin as Codex 0.177.3 installs and loads it. */
export async function readCodexPlugin(input: ReadInput): Promise<Reading | Reading[]> {
  const { files } = input;
  if (input.formats.includes('agent-plugin')) return [];
  const log = new Problems(['codex']);
  const file = MANIFESTS.find((path) => kindOf(files, path));
  const entries = listingsFor(input);
  const named = expectManifestName(log, files, '.codex-plugin', file ? 'skip' : 'reject');
  const read = file ? readManifestFile(log, files, file) : named ? standIn(log, entries) : undefined;
  const manifest = read ?? new Field({}, file ?? MANIFESTS[0]);
  checkManifest(log, files, manifest);
  if (file && read) {
    checkName(log, manifest, input.folderName, entries);
    adviseOnMetadata(log, manifest);
  }

  const skillFolders = partPaths(log, files, manifest.get('skills'), ['string', 'strings'], 'skills');
  checkSkillLinks(log, files, skillFolders);
  const commands = manifest.get('commands');
  const components = [
    ...(await loadSkills(log, input, skillFolders, skills)),
    ...(await convertedCommands(
      log,
      files,
      commands.object ? [] : partPaths(log, files, commands, ['string', 'strings'], 'commands'),
    )),
    ...readApps(log, files, manifest.get('apps')),
  ];
  const hooks = loadHooks(log, files, manifest.get('hooks'));
  const servers = partObjects(log, files, manifest.get('mcpServers'), ['string', 'object'], '.mcp.json').flatMap(
    ({ root, loads }) => readServers(log, input, root).map((server) => (loads ? server : withoutLaunch(server))),
  );
  if (components.length + hooks.length + servers.length === 0)
    checkLoadsSomething(log, input, file === MANIFESTS[0] ? file : undefined);
  return readingOf('codex', log, manifest.file, read, {
    ...(!file && { manifest: undefined, version: undefined }),
    servers: unlessRejected(log, servers),
    hooks,
    components,
  });
}

/** Codex reads its own marketplace if there is one, and otherwise another host's. */
function listingsFor({ listings, onlyHosts }: ReadInput): Field[] {
  const own = listings.filter((listing) => listing.format === 'codex-marketplace');
  return (own.length > 0 || !onlyHosts ? own : listings).map(listingField);
}

/** With no manifest, a marketplace entry that says more than where the plugin is stands in for one. */
function standIn(log: Problems, [entry]: readonly Field[]): Field | undefined {
  if (entry?.members().some(({ name }) => !['name', 'source', 'policy'].includes(name))) return entry;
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
  if (field.present && field.text === undefined) return;
  const name = field.text?.trim() ? field.text : folderName;
  const other = entries
    .map((entry) => entry.get('name').text)
    .find((listed) => listed !== undefined && listed !== name);
  if (other !== undefined) {
    refuseListedName(log, field.at, name, other);
  } else if (!field.text?.trim()) {
    log.add(
      'objection',
      'missing-field',
      field.at,
      '"name" is missing, so the name of the folder is used',
      'Add "name".',
    );
  } else if (entries.length === 0) {
    // A marketplace's reader judges the name in its entry.
    checkPluginName(log, field, 'reject');
  }
}
