import { posix } from 'node:path';
import { globMatcher, isObject, type JsonObject, valueAt } from '@plugproof/core';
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

function configured(config: JsonObject, file: string): ReleaseTool {
  const packages = Object.entries(isObject(config.packages) ? config.packages : {}).map(([key, own]) => {
    const dir = folderOfKey(key);
    const extra = listOf(valueAt(own, '/extra-files') ?? config['extra-files'])
      .map((entry) => (isObject(entry) ? entry.path : entry))
      .filter((path) => typeof path === 'string')
      .map((path) => `./${folderOfKey(path.startsWith('/') ? path : posix.join(dir, path))}`);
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
