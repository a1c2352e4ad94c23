import type { BinLaunch, Snapshot, Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { peekJson } from '../../json-file.ts';
import { parseEntry } from './entry.ts';
import { packageObstacle, programInputs } from './launch.ts';
import { leaveToUser } from './variables.ts';

/** The arguments and variables that the `server.json` beside an npm package declares for it. */
export function registryInputs(
  { files }: { readonly files: Snapshot },
  packageName: string | undefined,
): (Pick<BinLaunch<Word>, 'args' | 'env' | 'serves'> & { readonly variables: readonly Variable[] }) | undefined {
  const { packages } = parseEntry(peekJson(files, 'server.json'));
  const own = packages.filter(
    (pkg) => pkg.registryType === 'npm' && pkg.identifier === packageName && !packageObstacle(pkg),
  );
  const pkg = own.find(({ transport }) => transport.type === 'stdio') ?? own[0];
  if (!pkg) return undefined;
  const variables: Variable[] = [];
  return { ...programInputs(pkg, leaveToUser(variables)), variables };
}
