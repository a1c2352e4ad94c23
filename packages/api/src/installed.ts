import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, LIMITS, readBounded } from '@plugproof/core';
import { CLIENTS, parseDocument, userPath } from '@plugproof/manifest-schema';
import type { Context } from './context.ts';

/** Each holds one plugin, bundle or skill a folder. */
const SHELVES = [
  '~/.gemini/extensions',
  '~/.cursor/plugins/local',
  'APP/Claude/Claude Extensions',
  '$CODEX_HOME/skills',
  '$CLAUDE_CONFIG_DIR/skills',
  '~/.agents/skills',
];

/** The absolute paths of the configuration files and plugin folders that this user's hosts have. */
export async function installedTargets({ env }: Pick<Context, 'env'>): Promise<string[]> {
  const at = (pattern: string) => [userPath(pattern, env)].filter((path) => path !== undefined);
  const files = Object.values(CLIENTS).flatMap(({ userFiles }) => userFiles.flatMap(at));
  const found = [
    ...files.filter((file) => statsOf(file)?.isFile()),
    ...['$CODEX_HOME/plugins/cache', '~/.cursor/plugins/cache'].flatMap(at).flatMap(currentVersions),
    ...at('$CLAUDE_CONFIG_DIR/plugins').flatMap(claudePlugins),
    ...SHELVES.flatMap(at).flatMap(foldersIn),
  ];
  return [...new Set(found)];
}

/** A cache is MARKETPLACE/PLUGIN/VERSION, and may keep old versions. Codex loads `local`, or else the highest. */
const currentVersions = (cache: string): string[] =>
  foldersIn(cache)
    .flatMap(foldersIn)
    .flatMap((plugin) => {
      const versions = foldersIn(plugin).filter((version) => !statsOf(join(version, '.orphaned_at')));
      const numbered = versions.every((version) => /^v?\d+\.\d/.test(version.slice(plugin.length + 1)));
      const changed = (version: string) => statsOf(version)?.mtimeMs ?? 0;
      // The ending puts a release after its prereleases.
      const rank = (version: string) => `${version}z`.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
      const ordered = versions.sort((a, b) => (numbered ? (rank(a) < rank(b) ? -1 : 1) : changed(a) - changed(b)));
      return versions.find((version) => version === join(plugin, 'local')) ?? ordered.slice(-1);
    });

/** Claude Code keeps a list of what is installed. Without a readable one, the cache speaks for itself. */
function claudePlugins(folder: string): string[] {
  const file = join(folder, 'installed_plugins.json');
  const list = attempt(() => parseDocument(file, readBounded(file, LIMITS.documentBytes)).value);
  if (!isObject(list) || !isObject(list.plugins)) return currentVersions(join(folder, 'cache'));
  return Object.values(list.plugins)
    .flat()
    .flatMap((install) => (isObject(install) && typeof install.installPath === 'string' ? install.installPath : []))
    .filter((path) => statsOf(path)?.isDirectory());
}

function foldersIn(folder: string): string[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  const names = attempt(() => readdirSync(folder));
  // A folder that cannot be listed stands for all that it holds, so that opening it reports the cause.
  if (!names) return [folder];
  return names
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statsOf(path)?.isDirectory());
}

const statsOf = (path: string) => attempt(() => statSync(path));

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
