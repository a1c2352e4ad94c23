import { posix } from 'node:path';
import { isObject, type JsonObject, type Snapshot, valueAt } from '@plugproof/core';
import { readDocument, type Target, textOf } from '@plugproof/manifest-schema';
import {
  foldersAbove,
  inside,
  isBundleManifest,
  isCopyFolder,
  isFixture,
  parentOf,
} from '@plugproof/manifest-schema/internal';
import { type OwnPackage, readPyproject } from './packages.ts';
import { entriesOf, entrySites, ownEntries, publishes } from './registry.ts';
import { sameProduct, type VersionSite } from './site.ts';

interface Manifest {
  readonly file: string;
  readonly value: JsonObject;
}

const known = new WeakMap<Snapshot, Manifest[]>();

/** Every `server.json` and bundle manifest of a repository. Each of its packages asks. */
function manifestsIn(tree: Snapshot): Manifest[] {
  const manifests =
    known.get(tree) ??
    tree.files.flatMap(({ path: file }) => {
      if (!/(?:^|\/)(?:server|manifest)\.json$/.test(file) || isFixture(file) || isCopyFolder(parentOf(file)))
        return [];
      const value = readDocument(tree, file)?.value;
      return isObject(value) && (file.endsWith('server.json') || isBundleManifest(tree, file)) ? [{ file, value }] : [];
    });
  known.set(tree, manifests);
  return manifests;
}

/** The versions in other folders that follow the target's package: a `server.json` that lists it, a bundle that holds it. */
export function sitesElsewhere(
  { tree, dir, origin }: Target,
  own: readonly OwnPackage[],
  names: readonly string[],
): VersionSite[] {
  if (origin !== 'folder' || own.length === 0) return [];
  return manifestsIn(tree).flatMap((manifest): VersionSite[] => {
    const { value } = manifest;
    const folder = parentOf(manifest.file);
    if (folder === dir) return [];
    const file = posix.relative(`/${dir}`, `/${manifest.file}`);
    const site = (kind: VersionSite['kind']): VersionSite[] =>
      typeof value.version === 'string' ? [{ kind, version: value.version, at: { file, pointer: '/version' } }] : [];
    if (file.endsWith('manifest.json')) return packageOfBundle(tree, folder, value) === dir ? site('manifest') : [];
    const entries = entriesOf(value);
    const beside = packagesIn(tree, folder);
    const lists = (packages: readonly Pick<OwnPackage, 'registry' | 'name'>[]) =>
      entries.some((entry) => packages.some((one) => publishes(entry, one)));
    if (!lists(own) || lists(beside)) return [];
    return [...site('registry'), ...ownEntries(entries, own, names).flatMap((entry) => entrySites(entry, file))];
  });
}

function packagesIn(tree: Snapshot, dir: string): Pick<OwnPackage, 'registry' | 'name'>[] {
  const npm = valueAt(readDocument(tree, posix.join(dir, 'package.json'))?.value, '/name');
  const pypi = readPyproject(textOf(tree, posix.join(dir, 'pyproject.toml')) ?? '').name;
  return [
    ...(typeof npm === 'string' ? [{ registry: 'npm' as const, name: npm }] : []),
    ...(pypi ? [{ registry: 'pypi' as const, name: pypi }] : []),
  ];
}

/** The folder of the published npm package whose code a bundle holds, when that is not the bundle's own folder. */
export function packageOfBundle(tree: Snapshot, dir: string, manifest: JsonObject): string | undefined {
  const written = valueAt(manifest, '/server/entry_point');
  const entry = typeof written === 'string' ? inside(written, dir) : undefined;
  const home = foldersAbove(entry ?? '').find((folder) => tree.entry(posix.join(folder, 'package.json')));
  if (home === undefined || home === dir || isFixture(home)) return undefined;
  const pkg = readDocument(tree, posix.join(home, 'package.json'))?.value;
  if (!isObject(pkg) || pkg.private === true || typeof pkg.name !== 'string' || !pkg.bin) return undefined;
  // A manifest in a folder of its own is packed together with the build of the package above it.
  const isAbove = home.length < dir.length;
  return !isAbove || sameProduct(pkg.name, String(manifest.name)) || !tree.entry(entry ?? '') ? home : undefined;
}

/** Whether the target's `server.json` lists a package of another folder and none of its own, and so follows that one. */
export function followsAnother({ tree, dir, readings, origin }: Target): boolean {
  const entries = entriesOf(readings.find(({ format }) => format === 'server-json')?.manifest?.value);
  const lists = (folder: string) =>
    packagesIn(tree, folder).some((one) => entries.some((entry) => publishes(entry, one)));
  if (origin !== 'folder' || entries.length === 0 || lists(dir)) return false;
  return tree.files.some(
    ({ path }) => /(?:^|\/)(?:package\.json|pyproject\.toml)$/.test(path) && !isFixture(path) && lists(parentOf(path)),
  );
}
