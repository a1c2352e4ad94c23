import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { parseTarget } from '@plugproof/artifact/internal';
import { type NotChecked, PlugproofError } from '@plugproof/core';
import { type Context, type PackageGate, pathWithin, type Settings } from '@plugproof/engine/internal';
import type { LoadedConfig } from './config.ts';
import type { AnyOptions } from './options.ts';
import { matchesPackage, overlay, type PackageEntry, packageEntry } from './packages.ts';

type Merge = (options: AnyOptions, config: LoadedConfig) => Settings;

/** The run's settings, with those of each package that `packages` names. They are merged as the run's are, so a flag still wins. */
export function withPackages(merge: Merge, options: AnyOptions, config: LoadedConfig, { cwd }: Context): Settings {
  const entryOf = (path: string) =>
    parseTarget(path).kind === 'path' ? packageEntry(config, resolve(cwd, path)) : undefined;
  const settingsWith = (entry: PackageEntry): Settings => {
    const flags = { ...options, bin: options.bin ?? entry.bin, serves: options.serves ?? entry.serves };
    const own = merge(flags, { ...config, value: overlay(config.value, entry) });
    return { ...own, targets: { ...own.targets, bundleRoot: entry.bundleRoot } };
  };
  const settingsOf = (path: string) => {
    const entry = entryOf(path);
    return entry && settingsWith(entry);
  };
  const unmatchedGlobs = (paths: readonly string[]) =>
    Object.keys(config.value.packages ?? {})
      .filter((glob) => !paths.some((path) => matchesPackage(glob, resolve(cwd, path), config)))
      .map((glob) => unmatched(glob, paths, config));

  const { targets, judging, launch } = merge(options, config);
  // One report holds all the packages, so it is cleared of the secrets of each.
  const literalSecrets = Object.values(config.value.packages ?? {}).flatMap(
    (entry) => settingsWith(entry).launch.literalSecrets,
  );
  return {
    targets: {
      ...targets,
      ofTarget: (path) => settingsOf(path)?.targets,
      unmatchedGlobs: judging.wholeProject ? unmatchedGlobs : undefined,
    },
    judging: { ...judging, ofTarget: (path) => settingsOf(path)?.judging },
    launch: {
      ...launch,
      literalSecrets: [...launch.literalSecrets, ...literalSecrets],
      ofTarget: (path) => settingsOf(path)?.launch,
    },
    gateOf: (path) => gateSettings(entryOf(path) ?? {}, resolve(cwd, path), config, cwd),
  };
}

const MOST_NAMED = 5;

function unmatched(glob: string, paths: readonly string[], { source }: LoadedConfig): NotChecked {
  const found = paths.slice(0, MOST_NAMED).join(', ') + (paths.length > MOST_NAMED ? ', …' : '');
  return {
    code: 'unmatched-glob',
    what: `"${glob}" under "packages" in ${source?.file}`,
    reason: `it matches no package's folder, so its settings were not used; found: ${found || 'none'}`,
  };
}

/** As with `targets`, a file that was merely found may not make plugproof read or contact anything outside its project. */
function gateSettings(
  { scenario, against }: PackageEntry,
  folder: string,
  { source, explicit }: LoadedConfig,
  cwd: string,
): PackageGate {
  const project = source?.folder ?? cwd;
  const outside = (key: string, value: string) =>
    new PlugproofError('config', `${source?.file}: the ${key} "${value}" is outside this project`, {
      hint: `If that is your wish, pass --config ${source?.file}.`,
    });
  /** A path starts at the package's folder, or else at the configuration's. */
  const locate = (key: string, name: string) => {
    const path = [folder, project].map((base) => resolve(base, name)).find((each) => existsSync(each));
    if (path && !explicit && pathWithin(project, path) === undefined) throw outside(key, name);
    return path && (relative(cwd, path) || '.');
  };
  const older = (name: string) => {
    const target = parseTarget(name);
    if (target.kind === 'path') return name === 'published' ? name : (locate('release', name) ?? name);
    // npm and uv ask only the user's own registry. A URL or an image names its host itself.
    const isFromOwnRegistry = target.kind === 'package' && ['npm', 'pypi'].includes(target.ecosystem.id);
    if (!explicit && !isFromOwnRegistry) throw outside('release', name);
    return name;
  };
  return {
    scenario: scenario && (locate('scenario', scenario) ?? relative(cwd, resolve(folder, scenario))),
    against: against && older(against),
  };
}
