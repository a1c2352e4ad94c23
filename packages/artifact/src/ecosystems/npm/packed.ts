import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, LIMITS, PlugproofError, type Snapshot } from '@plugproof/core';
import { ancestors } from '../../git/repository.ts';
import { isInside, wayTo } from '../../paths.ts';
import { DiskLeaf, existsBelow } from '../../snapshot/disk.ts';
import { inertLeaf } from '../../snapshot/memory.ts';
import { type Folder, insert, TreeSnapshot } from '../../snapshot/tree.ts';
import type { PackageNode } from './file-list.ts';
import { binsOf, bundledNames, insidePackage, isPackageName, objectAt, stringEntries, strings } from './manifest.ts';
import { neverPackedByNpm12, npm12Rules } from './npm-12.ts';
import type { Workspace } from './workspace.ts';

interface Packing {
  /** git's view of the same folder. */
  readonly shipped: Snapshot;
  readonly label: string;
  readonly workspace?: Workspace;
  /** Fields that replace those of package.json. */
  readonly overrides?: JsonObject;
  readonly npm12?: boolean;
}

/** The files that `npm publish` would take from `dir`. What would stop npm is listed with the kind `other`. */
export async function packedSnapshot(
  dir: string,
  { shipped, label, workspace, overrides, npm12 }: Packing,
): Promise<Snapshot> {
  // npm, unlike the other package managers, applies the ignore files of a workspace to its members.
  const options =
    workspace && !workspace.rewrites && workspace.root !== dir ? { prefix: workspace.root, workspaces: [dir] } : {};
  const { listFiles } = await import('./file-list.ts');
  const manifest: JsonObject = { ...objectAt(join(dir, 'package.json')), ...overrides };
  const rules = npm12 && Array.isArray(manifest.files) ? npm12Rules(strings(manifest.files)) : undefined;
  const tree = loadNode(dir, dir, new Map(), rules ? { ...manifest, files: undefined } : manifest);
  const { paths, obstacles } = await listFiles(tree, options, rules);
  const dropped = npm12 ? neverPackedByNpm12(manifest) : [];
  if (paths.length > LIMITS.fileCount) {
    throw new PlugproofError('limit', `${label}: more files than the limit of ${LIMITS.fileCount}`);
  }
  const root: Folder = new Map();
  for (const listed of paths) {
    const path = listed.replace(/^\.\//, '');
    if (!dropped.includes(path)) insert(root, path, new DiskLeaf(join(dir, path), shipped.entry(path)?.executable));
  }
  for (const [path, reason] of obstacles) insert(root, wayTo(dir, path), inertLeaf('other', reason));
  return new TreeSnapshot(root, existsBelow(dir));
}

function loadNode(path: string, top: string, loaded: Map<string, PackageNode>, given?: JsonObject): PackageNode {
  const known = loaded.get(path);
  if (known) return known;
  const manifest = given ?? objectAt(join(path, 'package.json')) ?? {};
  const isProjectRoot = path === top;
  const isLink = !isProjectRoot && lstatSync(path).isSymbolicLink();
  const node: PackageNode = { path, package: wellTyped(manifest), isProjectRoot, isLink, edgesOut: new Map() };
  node.target = node;
  loaded.set(path, node);
  const wanted = [...stringEntries(manifest.dependencies), ...stringEntries(manifest.optionalDependencies)];
  for (const name of isProjectRoot ? bundledNames(manifest) : wanted.map(([key]) => key)) {
    const found = isPackageName(name) && installedAt(name, path, top);
    if (found) node.edgesOut.set(name, { to: loadNode(found, top, loaded) });
  }
  return node;
}

/** A link that leads out of the package is not followed: it could name any folder of this machine. */
const installedAt = (name: string, from: string, top: string): string | undefined =>
  [...ancestors(from)]
    .map((dir) => join(dir, 'node_modules', name))
    .find((path) => isInside(top, path) && existsSync(path) && isInside(top, realpathSync(path)));

/** npm normalises a manifest before it lists files, and npm-packlist throws from a callback on a wrong type. */
function wellTyped(manifest: JsonObject): JsonObject {
  const path = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const binFolder = manifest.bin ? undefined : path((manifest.directories as JsonObject | undefined)?.bin);
  return {
    files: Array.isArray(manifest.files) ? strings(manifest.files) : undefined,
    main: path(manifest.main),
    browser: path(manifest.browser),
    bin: binFolder
      ? { all: `${insidePackage(binFolder).replace(/\/$/, '')}/**` }
      : Object.fromEntries(binsOf(manifest)),
    bundleDependencies: bundledNames(manifest),
    dependencies: Object.fromEntries(stringEntries(manifest.dependencies)),
    optionalDependencies: Object.fromEntries(stringEntries(manifest.optionalDependencies)),
  };
}
