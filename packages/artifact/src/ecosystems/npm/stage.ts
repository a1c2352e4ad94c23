import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { openArchive } from '../../sources/archive/source.ts';
import { broken, inScratch, isFailure, type Prepared } from '../../stage/staging.ts';
import type { PackageFiles, Staging } from '../../types.ts';
import type { InstallInput } from '../ecosystem.ts';
import { READ_LIMIT } from './guard.ts';
import type { InstallContext } from './install.ts';
import type { InstalledTree } from './installed.ts';
import { foreignDependency } from './lockfile.ts';
import { defaultBin, isPackageName, objectAt, objectIn } from './manifest.ts';
import { packTarball } from './pack.ts';
import { addTarball, installProject, withSiblings } from './project.ts';
import { Publisher } from './publish.ts';
import { parseRegistrySpec } from './spec.ts';

export async function install(input: InstallInput, context: InstallContext): Promise<Staging> {
  if ('specs' in input) return installSpecs(input.specs, context);
  const { source, dir } = input;
  const tarball = source.kind !== 'mcpb' && dir === '' ? source.archive : undefined;
  const folder = source.archive ? undefined : join(source.root, dir);
  return installFiles({ files: await source.packed(dir), folder }, { tarball, deprecated: source.deprecated }, context);
}

export async function stagePackage(
  input: { readonly tarball: string } | PackageFiles,
  context: InstallContext,
): Promise<Staging> {
  if ('files' in input) return installFiles(input, {}, context);
  const source = await openArchive(resolve(context.cwd, input.tarball), input.tarball, context);
  return install({ source, dir: '' }, context).finally(source.close);
}

/** `tarball` is the path of an archive of these files, where there is one already. */
async function installFiles(
  { files, folder }: PackageFiles,
  { tarball, deprecated }: { readonly tarball?: string; readonly deprecated?: string },
  context: InstallContext,
): Promise<Staging> {
  const manifest = objectIn(files, 'package.json');
  const name = manifest?.name;
  if (!manifest || typeof name !== 'string' || !isPackageName(name)) {
    const reason = manifest ? 'package.json has no name that npm accepts' : 'it has no package.json that npm can read';
    return broken('bad-manifest', reason);
  }
  return (
    foreignDependency(name, manifest) ??
    inScratch(context, async (project) => {
      const specifier = addTarball(project, 'package', tarball ?? (await packTarball(files)));
      const path = join(project, specifier.slice('file:'.length));
      const io = { ...context, env: { ...context.env, [READ_LIMIT]: readLimit(path, files) } };
      const siblings = new Publisher().siblingsOf(folder);
      const tree = await withSiblings(project, { [name]: specifier }, siblings, (dependencies) =>
        installProject(project, dependencies, io),
      );
      if (isFailure(tree)) return tree;
      const staged = prepared(project, name, tree);
      // Only the registry knows this, and the package was installed from its tarball.
      const packages = tree.packages.map((each) =>
        deprecated && each.folder === staged.root ? { ...each, locked: { ...each.locked, deprecated } } : each,
      );
      return { ...staged, packages, tarball: path };
    })
  );
}

/** For a large package, how many bytes of its tarball expand to about 8 MiB. */
function readLimit(tarball: string, { files }: Snapshot): string | undefined {
  const steps = files.reduce((sum, { size }) => sum + size, 0) / 2 ** 23;
  return steps > 4 ? String(Math.ceil(statSync(tarball).size / steps)) : undefined;
}

async function installSpecs(specs: readonly string[], context: InstallContext): Promise<Staging> {
  const parsed = specs.map(parseRegistrySpec);
  const [first] = parsed;
  if (!first || !parsed.every((spec) => spec !== undefined)) {
    return {
      status: 'unsupported',
      code: 'not-in-registry',
      reason: 'plugproof cannot stage what the launcher would fetch: only packages of your npm registry',
    };
  }
  const dependencies = Object.fromEntries(parsed.map(({ name, range }) => [name, range]));
  return inScratch(context, async (project) => {
    const tree = await installProject(project, dependencies, context);
    return isFailure(tree) ? tree : prepared(project, first.name, tree);
  });
}

function prepared(project: string, name: string, tree: InstalledTree): Prepared {
  const code = join(project, 'node_modules');
  const root = join(code, name);
  const binLink = (bin = defaultBin(objectAt(join(root, 'package.json')) ?? {})) => {
    const link = bin && !/[/\\]|^\.+$/.test(bin) && join(code, '.bin', bin);
    return link && existsSync(link) ? link : undefined;
  };
  return { root, code, mounts: [code], binLink, ...tree };
}
