import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject, Snapshot } from '@plugproof/core';
import { writing } from '../../scratch.ts';
import { isFailure } from '../../stage/staging.ts';
import type { StagingFailure } from '../../types.ts';
import type { InstallContext } from './context.ts';
import { resolveTree } from './install.ts';
import { objectIn, textOrEmpty } from './manifest.ts';
import { packTarball } from './pack.ts';
import type { Siblings } from './publish.ts';
import { writeProject } from './run.ts';

/** Makes `project` an empty project that wants these dependencies, and resolves them afresh. */
export function resolveProject(
  project: string,
  dependencies: Readonly<Record<string, string>>,
  context: InstallContext,
): Promise<JsonObject | StagingFailure> {
  writeProject(project, JSON.stringify({ private: true, dependencies }));
  return resolveTree(project, Object.keys(dependencies)[0] ?? '', context);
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
 * Resolves with the workspace members that are named by `workspace:`. If that fails, it tries again with every member
 * that matches a version range, since their versions may not be published yet.
 */
export async function resolveWithSiblings(
  project: string,
  own: Readonly<Record<string, string>>,
  siblings: Siblings,
  context: InstallContext,
): Promise<JsonObject | StagingFailure> {
  const resolveWith = async (members: readonly Snapshot[]) => {
    const dependencies = { ...own };
    for (const [index, files] of members.entries()) {
      const name = textOrEmpty(objectIn(files, 'package.json')?.name);
      dependencies[name] = addTarball(project, `sibling-${index}`, await packTarball(files));
    }
    return resolveProject(project, dependencies, context);
  };
  const linked = await siblings(false);
  const result = await resolveWith(linked);
  if (!isFailure(result) || result.status !== 'broken') return result;
  const all = await siblings(true);
  return all.length > linked.length ? resolveWith(all) : result;
}
