import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject, Snapshot } from '@plugproof/core';
import { packTarball } from '../archive/pack.ts';
import { writing } from '../scratch.ts';
import type { ArtifactContext, StagingFailure } from '../types.ts';
import { isFailure, resolveTree } from './install.ts';
import { objectIn } from './manifest.ts';
import type { Siblings } from './publish.ts';

/** Makes `project` an empty project that wants these dependencies, and resolves them afresh. */
export function resolveProject(
  project: string,
  dependencies: Readonly<Record<string, string>>,
  context: ArtifactContext,
): Promise<JsonObject | StagingFailure> {
  writing(project, () => writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, dependencies })));
  return resolveTree(project, Object.keys(dependencies)[0] ?? '', context);
}

/** Puts a tarball in the project, and gives the specifier that installs it. */
export function addTarball(project: string, name: string, tarball: Uint8Array): string {
  writing(project, () => {
    mkdirSync(join(project, 'tarballs'), { recursive: true });
    writeFileSync(join(project, 'tarballs', `${name}.tgz`), tarball);
  });
  return `file:tarballs/${name}.tgz`;
}

/** Members of the workspace stand in for the registry where they are linked, or where it lacks their version as yet. */
export async function resolveWithSiblings(
  project: string,
  own: Readonly<Record<string, string>>,
  siblings: Siblings,
  context: ArtifactContext,
): Promise<JsonObject | StagingFailure> {
  const resolveWith = async (members: readonly Snapshot[]) => {
    const dependencies = { ...own };
    for (const [index, files] of members.entries()) {
      dependencies[String(objectIn(files, 'package.json')?.name)] = addTarball(
        project,
        `sibling-${index}`,
        await packTarball(files),
      );
    }
    return resolveProject(project, dependencies, context);
  };
  const linked = await siblings(false);
  const result = await resolveWith(linked);
  if (!isFailure(result) || result.status !== 'broken') return result;
  const all = await siblings(true);
  return all.length > linked.length ? resolveWith(all) : result;
}
