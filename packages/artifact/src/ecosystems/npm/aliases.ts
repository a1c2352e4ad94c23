/** The npm ecosystem under the names that this package exports. */
import type { Snapshot } from '@plugproof/core';
import { readLauncher } from '@plugproof/core/internal';
import type { Advisory, ArtifactContext, Launcher, PackageFiles, Staging } from '../../types.ts';
import { npm } from './index.ts';

/** What a command would fetch before it starts a server, or undefined when it starts a program that is already there. */
export function parseLauncher(command: string, args: readonly string[]): Launcher | undefined {
  const launcher = readLauncher(command, args);
  if (!launcher) return undefined;
  const { tool, ecosystem, packages, starts } = launcher;
  const [spec, ...extra] = packages.map((found) => found.spec);
  if (ecosystem !== npm.id || spec === undefined || !starts) return { tool };
  return { tool, npm: { spec, ...(extra.length > 0 && { extra }), ...starts } };
}

/** Installs what `npx` would fetch. */
export const stageLauncher = ({ npm: wanted }: Launcher, context: ArtifactContext): Promise<Staging> =>
  npm.install({ specs: wanted ? [wanted.spec, ...(wanted.extra ?? [])] : [] }, context, undefined);

/** Installs a package in a fresh project, as its users would: no lockfile, production dependencies, scripts off. */
export const stagePackage = async (
  input: { readonly tarball: string } | PackageFiles,
  context: ArtifactContext,
): Promise<Staging> => (await import('./stage.ts')).stagePackage(input, context);

/** Asks the configured npm registry about a package and its production dependencies. Throws `unavailable`. */
export const lookUpAdvisories = (
  files: Snapshot,
  context: ArtifactContext,
  { folder }: Pick<PackageFiles, 'folder'> = {},
): Promise<Advisory[]> => npm.advisories({ files, folder }, context);
