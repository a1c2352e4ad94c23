import type { BinLaunch, Snapshot, StdioLaunch, Variable } from '@plugproof/core';
import { normalName, readLauncher, spell, type Word } from '@plugproof/core/internal';
import { peekJson } from '../../json-file.ts';
import { parseEntry, type RegistryPackage } from './entry.ts';
import { packageLaunch, packageObstacle, programInputs } from './launch.ts';
import { leaveToUser } from './variables.ts';

interface RegistryInputs extends Pick<BinLaunch<Word>, 'args' | 'env' | 'serves'> {
  readonly variables: readonly Variable[];
  /** For a Python package: the script that uvx is told to start. */
  readonly command?: string;
  /** For a Python package that needs extras or other packages beside it: the whole uvx command. */
  readonly launcher?: StdioLaunch<Word>;
}

/** Whether an entry's package is the one with this name. */
export const isPackageNamed = ({ registryType, identifier = '' }: RegistryPackage, name = ''): boolean =>
  registryType === 'pypi' ? normalName(identifier.replace(/\[.*/, '')) === normalName(name) : identifier === name;

/** The arguments and variables that the `server.json` beside a package declares for it. */
export function registryInputs(
  { files }: { readonly files: Snapshot },
  packageName: string | undefined,
  registryType: 'npm' | 'pypi' = 'npm',
): RegistryInputs | undefined {
  const { packages } = parseEntry(peekJson(files, 'server.json'));
  const own = packages.filter(
    (pkg) => pkg.registryType === registryType && isPackageNamed(pkg, packageName) && !packageObstacle(pkg),
  );
  const pkg = own.find(({ transport }) => transport.type === 'stdio') ?? own[0];
  if (!pkg) return undefined;
  const variables: Variable[] = [];
  const uvx = registryType === 'pypi' && packageLaunch(pkg, leaveToUser(variables));
  if (!uvx) return { ...programInputs(pkg, leaveToUser(variables)), variables };
  const { starts, packages: specs = [] } = readLauncher('uvx', uvx.args.map(spell)) ?? {};
  const args = starts ? uvx.args.slice(uvx.args.length - starts.args.length) : programInputs(pkg, leaveToUser([])).args;
  const isForUvx = (pkg.field.get('runtimeHint').text ?? 'uvx') === 'uvx';
  return {
    args,
    env: uvx.env,
    serves: uvx.serves,
    variables,
    command: isForUvx && starts ? (starts.bin ?? pkg.identifier?.replace(/\[.*/, '')) : undefined,
    launcher: starts && specs.some(({ spec, dependency }) => dependency || spec.includes('[')) ? uvx : undefined,
  };
}
