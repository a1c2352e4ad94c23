import { posix } from 'node:path';
import { globMatcher, isObject, type JsonObject, toPointer, valueAt } from '@plugproof/core';
import { listOf, objectIn, type Releasable, type ReleaseTool, type ToolFolder } from './tool.ts';

/** The default place, and the usual other one. Paths in them are from the repository's root either way. */
const CONFIGS = ['release-please-config.json', '.github/release-please-config.json'];
export const RELEASE_PLEASE_MANIFESTS = [
  '.release-please-manifest.json',
  '.github/.release-please-manifest.json',
  '.github/release-please-manifest.json',
];

/** The folder that a key of the configuration or the manifest names. The root is `''`. */
export const folderOfKey = (key: string): string => posix.join('/', key, '.').slice(1);

export function releasePlease(folder: ToolFolder): ReleaseTool | undefined {
  for (const file of CONFIGS) {
    const config = objectIn(folder, file);
    if (config) return configured(config, file);
  }
  for (const file of RELEASE_PLEASE_MANIFESTS) {
    const manifest = objectIn(folder, file);
    if (manifest) return configured({ packages: manifest }, file);
  }
  // The action and the GitHub app release the root package with no such file.
  const file = folder.list('.github').includes('release-please.yml')
    ? '.github/release-please.yml'
    : folder
        .list('.github/workflows')
        .map((name) => `.github/workflows/${name}`)
        .find((workflow) => /^[ \t-]*uses:.*\/release-please-action@/m.test(folder.text(workflow) ?? ''));
  return file === undefined ? undefined : configured({ packages: { '.': {} } }, file);
}

/** The files that release-please updates for the package in `dir`. */
export const extraFilesOf = (folder: ToolFolder, dir: string) =>
  CONFIGS.map((file) => objectIn(folder, file) ?? {}).flatMap((config) =>
    Object.keys(isObject(config.packages) ? config.packages : {})
      .filter((key) => folderOfKey(key) === dir)
      .flatMap((key) => extraFiles(config, key)),
  );

/** Each `path` is from the repository's root. */
const extraFiles = (config: JsonObject, key: string): { path: string; jsonpath?: string }[] =>
  listOf(valueAt(config, toPointer('packages', key, 'extra-files')) ?? config['extra-files']).flatMap((entry) => {
    const { path, jsonpath } = isObject(entry) ? entry : { path: entry, jsonpath: undefined };
    if (typeof path !== 'string') return [];
    return {
      path: folderOfKey(path.startsWith('/') ? path : posix.join(key, path)),
      jsonpath: typeof jsonpath === 'string' ? jsonpath : undefined,
    };
  });

function configured(config: JsonObject, file: string): ReleaseTool {
  const packages = Object.entries(isObject(config.packages) ? config.packages : {}).map(([key, own]) => {
    const dir = folderOfKey(key);
    const extra = extraFiles(config, key).map(({ path }) => `./${path}`);
    return { dir, component: valueAt(own, '/component'), updates: globMatcher(extra) };
  });
  const entryOf = ({ dir, versionFile }: Releasable) =>
    packages.find((entry) => entry.dir === dir) ?? packages.find(({ updates }) => versionFile && updates(versionFile));
  const componentOf = (one: Releasable) => entryOf(one)?.component ?? one.npmName?.replace(/^@[^/]+\//, '');
  const groups = listOf(config.plugins)
    .filter((plugin) => valueAt(plugin, '/type') === 'linked-versions')
    .map((plugin) => listOf(valueAt(plugin, '/components')));
  return {
    coming: (one) => entryOf(one) && { by: 'release-please', file },
    links: (one, other) =>
      entryOf(one) !== undefined &&
      (entryOf(one) === entryOf(other) ||
        groups.some((group) => group.includes(componentOf(one)) && group.includes(componentOf(other)))),
  };
}
