import { basename, join } from 'node:path';
import { compareText, PlugproofError } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import { broken, inFolder } from '../../stage/staging.ts';
import type { ArtifactContext, CodeLock, Staging } from '../../types.ts';
import type { LockedPlace } from '../ecosystem.ts';
import type { Wheel } from './project.ts';
import type { LockedPackage, Resolution } from './resolve.ts';
import { findInterpreter } from './uv.ts';
import { installLocked, programIn, sitePackages } from './venv.ts';

/** `own` are the wheels that no index has: those that were built here, or given as files. */
export function lockEnvironment(main: string, { interpreter, packages }: Resolution, own: readonly Wheel[]): CodeLock {
  const entries = [
    ...packages.map(({ name, version, sha256 }) => [name, { version, sha256 }] as const),
    ...own.map(
      ({ name, version, sha256, path }) => [name, { version, sha256: [sha256], file: basename(path) }] as const,
    ),
  ].sort(([a], [b]) => compareText(a, b));
  return {
    code: { ecosystem: 'pypi', name: main, runtime: interpreter.version, packages: Object.fromEntries(entries) },
    archives: Object.fromEntries(own.map(({ sha256, path }) => [sha256, path])),
  };
}

export async function installFromLock(
  code: LockedCode,
  place: LockedPlace,
  context: ArtifactContext,
): Promise<Staging> {
  const packages: LockedPackage[] = [];
  const wheels: Pick<Wheel, 'name' | 'path' | 'sha256'>[] = [];
  for (const [name, { version, sha256, file }] of Object.entries(code.packages)) {
    // These become lines of a requirements file, where anything else would be an option.
    const digests = [sha256].flat().map(String);
    const isPlain = /^[a-z0-9][a-z0-9-]*==[\w.!+-]+$/.test(`${name}==${version}`) && digests.length > 0;
    if (!isPlain || !digests.every((digest) => /^[0-9a-f]{64}$/.test(digest)))
      return broken('bad-lockfile', `its entry for ${name} is not a name, a version and digests`);
    const [digest = ''] = digests;
    if (file === undefined) packages.push({ name, version: String(version), sha256: digests });
    else wheels.push({ name, sha256: digest, path: place.archive(digest, name) });
  }
  const interpreter = await findInterpreter(code.runtime ?? '', context);
  if (!interpreter) {
    const hint = 'Put one on PATH, or get one with uv python install';
    throw new PlugproofError('unavailable', `it needs Python ${code.runtime}, which this machine does not have`, {
      hint,
    });
  }
  const resolution = { interpreter, packages };
  return inFolder(place.folder, context, async (folder) => {
    const root = join(folder, 'env');
    const site = sitePackages(root, resolution);
    return (
      (await installLocked(root, resolution, wheels, context)) ?? {
        root,
        code: root,
        mounts: [root],
        skippedScripts: [],
        binLink: (name) => programIn(root, site, code.name, name),
        precompile: [join(root, 'bin/python'), '-I', '-m', 'compileall', '-qq', '-j0', site],
      }
    );
  });
}
