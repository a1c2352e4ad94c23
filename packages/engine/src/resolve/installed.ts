import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LIMITS, readBounded } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { parseDocument, userPath } from '@plugproof/manifest-schema';
import { HOST_LIST, type Installs } from '@plugproof/manifest-schema/internal';
import semver from 'semver';

type Locate = (pattern: string | undefined) => string[];

/** The absolute paths of the configuration files and plugin folders that this user's hosts have. */
export async function installedTargets({ env }: { readonly env: NodeJS.ProcessEnv }): Promise<string[]> {
  const locate: Locate = (pattern) => [pattern && userPath(pattern, env)].filter((path) => path !== undefined);
  const files = HOST_LIST.flatMap(({ client }) => client.userFiles.flatMap(locate));
  const installs = HOST_LIST.flatMap((host) => host.installs ?? []);
  const found = [
    ...files.filter((file) => statsOf(file)?.isFile()),
    ...installs.flatMap((each) => listedPlugins(each, locate) ?? locate(each.cache).flatMap(cachedPlugins)),
    ...installs.flatMap(({ folders = [] }) => folders.flatMap(locate)).flatMap(foldersIn),
    ...installs
      .flatMap(({ nested }) => locate(nested))
      .flatMap(foldersIn)
      .flatMap(foldersIn),
  ];
  return [...new Set(found)];
}

/** Undefined when the host keeps no list of what is installed, or the list cannot be read. */
function listedPlugins({ index }: Installs, locate: Locate): string[] | undefined {
  const [file] = locate(index?.file);
  const content = file && attempt(() => parseDocument(file, readBounded(file, LIMITS.documentBytes)).value);
  return index?.paths(content)?.filter((path) => statsOf(path)?.isDirectory());
}

/** A cache is MARKETPLACE/PLUGIN/VERSION, and may keep old versions. */
const cachedPlugins = (cache: string): string[] => foldersIn(cache).flatMap(foldersIn).flatMap(currentVersion);

/** Codex loads `local`, or else the highest version. Of folders that are named after commits, the newest is taken. */
function currentVersion(plugin: string): string | string[] {
  const versions = foldersIn(plugin)
    .filter((path) => !statsOf(join(path, '.orphaned_at')))
    .map((path) => ({ path, number: versionNumber(basename(path)), changed: statsOf(path)?.mtimeMs ?? 0 }));
  const numbered = versions.every(({ number }) => number);
  versions.sort((a, b) => (numbered && a.number && b.number ? a.number.compare(b.number) : a.changed - b.changed));
  return (versions.find(({ path }) => basename(path) === 'local') ?? versions.at(-1))?.path ?? [];
}

const versionNumber = (name: string) =>
  /^v?\d+\.\d/.test(name) ? semver.coerce(name, { includePrerelease: true, loose: true }) : null;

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
