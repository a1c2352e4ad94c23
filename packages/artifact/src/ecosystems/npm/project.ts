import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject, Snapshot } from '@plugproof/core';
import { writing } from '../../scratch.ts';
import { isFailure } from '../../stage/staging.ts';
import { hashFile } from '../../store/files.ts';
import type { StagingFailure } from '../../types.ts';
import { type InstallContext, resolveAndInstall, resolveTree } from './install.ts';
import type { InstalledTree } from './installed.ts';
import { objectIn, textOrEmpty } from './manifest.ts';
import { packTarball } from './pack.ts';
import type { Siblings } from './publish.ts';
import { writeProject } from './run.ts';

type Dependencies = Readonly<Record<string, string>>;

/** Makes `project` an empty project that wants these dependencies, and resolves them afresh. */
export function resolveProject(
  project: string,
  dependencies: Dependencies,
  context: InstallContext,
): Promise<JsonObject | StagingFailure> {
  startProject(project, dependencies);
  return resolveTree(project, Object.keys(dependencies)[0] ?? '', context);
}

/** As `resolveProject`, and installs them too. */
export function installProject(
  project: string,
  dependencies: Dependencies,
  context: InstallContext,
): Promise<InstalledTree | StagingFailure> {
  startProject(project, dependencies);
  const tarballs = Object.values(dependencies)
    .filter((specifier) => specifier.startsWith('file:'))
    .map((specifier) => hashFile(join(project, specifier.slice('file:'.length)), 'sha256').toString('hex'));
  const request = JSON.stringify([dependencies, tarballs]);
  return resolveAndInstall(project, { request, what: Object.keys(dependencies)[0] ?? '' }, context);
}

function startProject(project: string, dependencies: Dependencies): void {
  writing(project, () => rmSync(join(project, 'package-lock.json'), { force: true }));
  writeProject(project, JSON.stringify({ private: true, dependencies }));
}

/** Puts a tarball, given as bytes or as a path, in the project, and gives the specifier that installs it. */
export function addTarball(project: string, name: string, tarball: Uint8Array | string): string {
  const path = join(project, 'tarballs', `${name}.tgz`);
  writing(project, () => {
    mkdirSync(join(project, 'tarballs'), { recursive: true });
    if (typeof tarball === 'string') copyFileSync(tarball, path);
    else writeFileSync(path, tarball);
  });
  return `file:tarballs/${name}.tgz`;
}

/**
 * Resolves or installs with the workspace members that are named by `workspace:`. If that fails, it tries again with
 * every member that matches a version range, since their versions may not be published yet.
 */
export async function withSiblings<Result extends object>(
  project: string,
  own: Dependencies,
  siblings: Siblings,
  work: (dependencies: Dependencies) => Promise<Result | StagingFailure>,
): Promise<Result | StagingFailure> {
  const tryWith = async (members: readonly Snapshot[]) => {
    const dependencies = { ...own };
    for (const [index, files] of members.entries()) {
      const name = textOrEmpty(objectIn(files, 'package.json')?.name);
      dependencies[name] = addTarball(project, `sibling-${index}`, await packTarball(files));
    }
    return work(dependencies);
  };
  const linked = await siblings(false);
  const result = await tryWith(linked);
  if (!isFailure(result) || result.status !== 'broken') return result;
  const all = await siblings(true);
  return all.length > linked.length ? tryWith(all) : result;
}
