import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { REPOSITORY } from './folders.ts';

/** Nothing loads these, and they are most of what there would be to pack and to install. */
const UNUSED = /\.(?:[cm]?ts|map)$|^node_modules\//;

/**
 * Publishes development dependencies of the testkit, and all that they depend on, to a registry of `startRegistry`.
 * Each is packed again from its installed files.
 */
export async function publishInstalled(registry, ...names) {
  const manifests = new Map();
  function visit(name, from) {
    const root = locate(name, from);
    if (manifests.has(root)) return;
    const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    manifests.set(root, manifest);
    const { dependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
    const peers = Object.keys(peerDependencies).filter((peer) => !peerDependenciesMeta[peer]?.optional);
    for (const each of [...Object.keys(dependencies ?? {}), ...peers]) visit(each, root);
  }
  for (const name of names) visit(name, join(REPOSITORY, 'packages/testkit'));
  for (const [root, manifest] of manifests) await registry.publish({ ...filesIn(root), 'package.json': manifest });
}

/** `require.resolve` would refuse a package that does not export its package.json. */
function locate(name, from) {
  // With the slash, a name such as `string_decoder` is not taken for Node's own module.
  const folders = createRequire(join(from, 'package.json')).resolve.paths(`${name}/`);
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`${name} is not installed for ${from}`);
  return realpathSync(found);
}

const filesIn = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
      .filter((path) => !UNUSED.test(path))
      .map((path) => [path, readFileSync(join(root, path))]),
  );
