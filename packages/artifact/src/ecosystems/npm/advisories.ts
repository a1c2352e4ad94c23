import { isObject, type JsonObject, PlugproofError } from '@plugproof/core';
import semver from 'semver';
import { makeScratch } from '../../scratch.ts';
import type { Advisory, ArtifactContext, PackageFiles } from '../../types.ts';
import { type LockedRelease, productionReleases } from './inventory.ts';
import { parseObject } from './manifest.ts';
import { recordFetch, runNpm, writeProject } from './run.ts';

const SEVERITIES = ['info', 'low', 'moderate', 'high', 'critical'] as const;

export async function lookUpAdvisories(input: PackageFiles, context: ArtifactContext): Promise<Advisory[]> {
  const scratch = makeScratch(context);
  try {
    const releases = (await productionReleases(input, scratch.path, context)).filter(({ version }) =>
      semver.valid(version),
    );
    if (releases.length === 0) return [];
    lockReleases(scratch.path, releases);
    // Told to stay offline, npm would report no advisories without having asked.
    const args = ['audit', '--audit', '--package-lock', '--package-lock-only', '--no-offline', '--include=prod'];
    const { output, failure } = await runNpm(args, scratch.path, context);
    const { vulnerabilities } = parseObject(output) ?? {};
    const reason = isObject(vulnerabilities) ? undefined : (failure?.summary ?? 'npm gave no report');
    recordFetch(context, { what: 'advisories', packages: releases.length }, reason);
    if (!isObject(vulnerabilities))
      throw new PlugproofError('unavailable', `The registry gave no advisories: ${reason}`);
    return Object.values(vulnerabilities)
      .flatMap((found) => (isObject(found) && Array.isArray(found.via) ? found.via.filter(isObject) : []))
      .flatMap((advisory) => affected(advisory, releases))
      .sort((a, b) => (`${a.name} ${a.version} ${a.id}` < `${b.name} ${b.version} ${b.id}` ? -1 : 1));
  } finally {
    scratch.remove();
  }
}

/** Writes a project that locks these releases. `npm audit` is run on it, since npm knows the registry and its credentials. */
function lockReleases(project: string, releases: readonly LockedRelease[]): void {
  const dependencies = Object.fromEntries(
    releases.map(({ name, version }, index) => [`p${index}`, `npm:${name}@${version}`]),
  );
  const packages = Object.fromEntries(releases.map((release, index) => [`node_modules/p${index}`, release]));
  const lockfile = { lockfileVersion: 3, packages: { '': { dependencies }, ...packages } };
  writeProject(project, JSON.stringify({ dependencies }), JSON.stringify(lockfile));
}

function affected(
  { name, range, source, title, url, severity }: JsonObject,
  releases: readonly LockedRelease[],
): Advisory[] {
  const link = typeof url === 'string' ? url : undefined;
  return releases
    .filter(
      (release) =>
        release.name === name && semver.satisfies(release.version, String(range), { includePrerelease: true }),
    )
    .map((release) => ({
      ...release,
      // As npm does, take a severity that is not stated for a high one.
      severity: SEVERITIES.find((known) => known === severity) ?? 'high',
      id: link?.match(/GHSA(?:-\w{4}){3}/)?.[0] ?? String(source),
      title: String(title),
      url: link,
    }));
}
