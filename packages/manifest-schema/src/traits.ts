import { HOST_IDS, type HostId } from '@plugproof/core';
import { HOST_LIST } from './hosts/index.ts';
import type { Format, Target } from './model.ts';
import { parentOf } from './paths.ts';
import { READERS } from './readers.ts';

export { hasAgentFiles } from './formats/project/detect.ts';

const readerOf = (format: Format) => READERS.find((reader) => reader.format === format);

/** A plugin or extension, which a host installs as a folder. */
export const isPluginFormat = (format: Format): boolean => readerOf(format)?.kind === 'plugin';

/** A plugin or a bundle: its servers run from a copy of what ships. */
export const runsFromCopy = (format: Format): boolean => isPluginFormat(format) || readerOf(format)?.kind === 'bundle';

/** Its users get the whole folder, and not a list of files or one manifest. */
export const shipsFolder = (format: Format): boolean => runsFromCopy(format) || readerOf(format)?.kind === 'folder';

/** The host installs the npm dependencies of a plugin that has a package.json. */
export const installsDependencies = (format: Format): boolean => readerOf(format)?.installsDependencies === true;

/** The hosts that load what was made for others, and for which this plugin or marketplace has no manifest. */
export function foreignReaders({ formats, hosts, onlyHosts }: Target): HostId[] {
  const own = formats.some(isPluginFormat) ? 'plugin' : 'marketplace';
  const ofKind = READERS.filter(({ kind }) => kind === own);
  if (onlyHosts || !ofKind.some(({ format, ownHostOnly }) => formats.includes(format) && !ownHostOnly)) return [];
  const able = ofKind.filter(({ format, loadsOthers }) => loadsOthers || formats.includes(format));
  return HOST_IDS.filter((host) => !hosts.includes(host) && able.some((reader) => reader.hosts.includes(host)));
}

/** The folders, directly below a project, in which clients keep that project's configuration. */
export const projectFolderNames: readonly string[] = HOST_LIST.flatMap(
  ({ client }) => parentOf(client.projectFile ?? '') || [],
);

const PLUGIN_MANIFESTS = HOST_LIST.flatMap(({ plugin }) => plugin?.markers[0] ?? []);

/** The plugin manifests that lie in a folder of the host's own, such as `.codex-plugin/plugin.json`. */
export const FOLDER_MANIFESTS: readonly string[] = PLUGIN_MANIFESTS.filter((file) => file.includes('/'));

/** The files that can stand for a whole target in a report, best first. */
export const MANIFEST_FILES: readonly string[] = [
  '.mcp.json',
  'package.json',
  ...FOLDER_MANIFESTS,
  'plugin.json',
  ...PLUGIN_MANIFESTS.filter((file) => !FOLDER_MANIFESTS.includes(file)),
  'server.json',
  'manifest.json',
  'pyproject.toml',
  'SKILL.md',
  '.claude-plugin/marketplace.json',
];
