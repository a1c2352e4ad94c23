import type { Snapshot } from '@plugproof/core';
import { readSetup } from '@plugproof/core/internal';
import { isFixture } from '../../fixtures.ts';
import { peekJson } from '../../json-file.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { baseName, joinPath, parentOf } from '../../paths.ts';
import { textOf } from '../../text-file.ts';
import { isNpmServer } from '../npm/detect.ts';
import { isPythonServer } from '../python/detect.ts';
import type { RegistryEntry, RegistryPackage } from './entry.ts';
import { isPackageNamed } from './own-package.ts';

/** What the repository around a `server.json` holds of the server that it lists. */
export interface Sources {
  /** The packages whose code is here. They are started from their files, since a release may not be out yet. */
  readonly packages: readonly RegistryPackage[];
  /** The target is the file alone, so nothing around it is started. */
  readonly fileOnly: boolean;
  /** The server in the same folder that starts one of those packages. */
  readonly server?: string;
  /** The names of all servers in the same folder. */
  readonly takenNames: readonly string[];
}

/** `earlier` has the readings of the folder's other manifests. */
export function findSources({ packages }: RegistryEntry, input: ReadInput, earlier: readonly Reading[]): Sources {
  const ofType = (type: string) => packages.filter(({ registryType }) => registryType === type);
  const names = ofType('npm').length > 0 ? npmServerNames(input) : [];
  const projects = ofType('pypi').length > 0 ? pythonServerNames(input) : [];
  const built = [
    ...ofType('npm').filter(({ identifier }) => identifier && names.includes(identifier)),
    ...ofType('pypi').filter((pkg) => projects.some((name) => isPackageNamed(pkg, name))),
  ];
  const bin = earlier.find(
    ({ format, name }) => ['npm', 'python'].includes(format) && built.some((pkg) => isPackageNamed(pkg, name?.value)),
  )?.servers[0];
  const bundle = ofType('mcpb').length > 0 ? earlier.find(({ format }) => format === 'mcpb')?.servers[0] : undefined;
  return {
    packages: [...built, ...(bundle ? ofType('mcpb') : [])],
    fileOnly: input.origin === 'file',
    server: bin?.name ?? bundle?.sameAs ?? bundle?.name,
    takenNames: earlier.flatMap(({ servers }) => servers.map(({ name }) => name)),
  };
}

const pythonServerNames = ({ tree }: ReadInput): string[] =>
  tree.files
    .filter(({ path }) => ['pyproject.toml', 'setup.py', 'setup.cfg'].includes(baseName(path)))
    .map(({ path }) => parentOf(path))
    .filter((dir) => !isFixture(dir) && isPythonServer(tree, dir))
    .flatMap((dir) => {
      const read = (file: string) => textOf(tree, joinPath(dir, file));
      return /^name\s*=\s*["']([^"']+)/m.exec(read('pyproject.toml') ?? '')?.[1] ?? readSetup(read).name ?? [];
    });

const namesByTree = new WeakMap<Snapshot, string[]>();

/** The package names of the npm servers that discovery finds in the tree. */
function npmServerNames({ tree, origin }: ReadInput): string[] {
  const names =
    namesByTree.get(tree) ??
    tree.files
      .filter(({ path }) => baseName(path) === 'package.json')
      .filter(({ path }) => !isFixture(parentOf(path)) && isNpmServer(tree, parentOf(path), origin))
      .flatMap(({ path }) => peekJson(tree, path).get('name').text ?? []);
  namesByTree.set(tree, names);
  return names;
}
