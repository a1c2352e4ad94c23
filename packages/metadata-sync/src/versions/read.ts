import type { Place } from '@plugproof/core';
import type { Format, Reading, Target } from '@plugproof/manifest-schema';
import { runsFromCopy } from '@plugproof/manifest-schema/internal';
import { changelog } from './changelog.ts';
import { followsAnother, packageOfBundle, sitesElsewhere } from './elsewhere.ts';
import { launcherSites } from './launchers.ts';
import { npmLockfiles, uvLockfile } from './lockfiles.ts';
import { type OwnPackage, packagesOf } from './packages.ts';
import { pythonSourceSites } from './python-source.ts';
import { registrySites } from './registry.ts';
import { type BrokenFile, type FoundSites, isStamped, sameProduct, sameVersion, type VersionSite } from './site.ts';
import { isPluginRelease } from './together.ts';

/** All that one package says about its version. */
export interface Versions {
  /** The one that the others must follow: the package file's, else a manifest's, else a marketplace entry's. */
  readonly source?: VersionSite;
  /** The source included. Blanks that a release job fills in are left out. */
  readonly sites: readonly VersionSite[];
  /** `sites`, and what they leave out: the blanks, and every place of a package that has only blanks to follow. */
  readonly places?: readonly VersionSite[];
  /** What the package is called in its files. */
  readonly names: readonly string[];
  /** Only their folder ties the package file to the plugin: their names differ. */
  readonly loose: boolean;
  /** The package file is never published: only the plugin beside it reaches users. */
  readonly unpublished: boolean;
  readonly broken: readonly BrokenFile[];
  /** Another release in the same folder, which keeps a version of its own. */
  readonly separate?: Versions;
}

const known = new WeakMap<Target, Versions>();

/** The answer is kept, since many ask and a lockfile is costly to parse. */
export function readVersions(target: Target): Versions {
  const versions = known.get(target) ?? findVersions(target);
  known.set(target, versions);
  return versions;
}

function findVersions(target: Target): Versions {
  const manifests = target.readings.filter(
    ({ format, manifest }) =>
      runsFromCopy(format) &&
      (format !== 'mcpb' || packageOfBundle(target.tree, target.dir, manifest?.value ?? {}) === undefined),
  );
  const pluginNames = manifests.map(({ name }) => name?.value ?? target.name);
  const { own, loose } = releasedPackages(target, pluginNames);
  const names = [...new Set([...own.map(({ name }) => name), ...pluginNames])];
  const log =
    own.length + manifests.length + target.listings.length > 0 ? changelog(target.files, names) : { sites: [] };
  const bundles = manifestSites(manifests.filter(({ format }) => format === 'mcpb'));
  const plugin = [...manifestSites(manifests.filter(({ format }) => format !== 'mcpb')), ...listingSites(target)];
  const stated = plugin.find(({ version }) => !isStamped(version));
  if (own.length === 0 || own.some((one) => isPluginRelease(target, one, stated, log.sites[0])))
    return { ...release(target, own, [...plugin, ...bundles], names, log), loose };

  const isLogged = log.sites.some((site) => stated && agrees(site, stated.version));
  const ofPackage = release(
    target,
    own,
    bundles,
    own.map(({ name }) => name),
    isLogged ? { sites: [] } : log,
  );
  const ofPlugin = release(target, undefined, plugin, pluginNames, isLogged ? log : { sites: [] });
  if (target.formats.some((format) => SERVER_FORMATS.includes(format))) return { ...ofPackage, separate: ofPlugin };
  // The files of a package that is no server are not ours to judge.
  return { ...ofPlugin, separate: { ...ofPackage, sites: ofPackage.sites.filter(({ kind }) => kind === 'package') } };
}

const SERVER_FORMATS: readonly Format[] = ['npm', 'python', 'server-json', 'mcpb'];

const manifestSites = (readings: readonly Reading[]): VersionSite[] =>
  readings.flatMap(({ version }) => (version ? [{ kind: 'manifest', version: version.value, at: version.at }] : []));

const listingSites = ({ listings }: Target): VersionSite[] =>
  listings.flatMap(({ entry: { version }, at }) =>
    typeof version === 'string'
      ? [{ kind: 'listing', version, at: { file: at.file, pointer: `${at.pointer}/version` } }]
      : [],
  );

/** One release. `own` is absent when the folder's package files and its server.json belong to another. */
function release(
  target: Target,
  own: readonly OwnPackage[] | undefined,
  manifests: readonly VersionSite[],
  names: readonly string[],
  log: FoundSites,
): Versions {
  const packages = own ?? [];
  const leading = [...packages.flatMap(({ site }) => site ?? []), ...manifests];
  const source = leading.find(({ version }) => !isStamped(version));
  const locks = own && target.packageJson ? npmLockfiles(target) : { sites: [] };
  const following = [
    ...(own && !followsAnother(target) ? registrySites(target, own, names) : []),
    ...sitesElsewhere(target, packages, names),
    ...packages.flatMap((one) => launcherSites(target, one)),
    ...packages.flatMap((one) => (!one.site ? [] : one.registry === 'npm' ? locks.sites : uvLockfile(target, one))),
    ...packages.flatMap((one) =>
      one.site && one.registry === 'pypi' ? pythonSourceSites(target.files, one.name) : [],
    ),
    // A heading such as 2026.01.05 is a date, and not a release, unless the package's own versions are years too.
    ...log.sites.filter(({ version }) => /^\d{4}\./.test(version) === /^\d{4}\./.test(source?.version ?? '')),
  ].filter(({ at }) => !leading.some((site) => isSamePlace(site.at, at)));
  const unpublished = packages.length > 0 && packages.every(({ tooling }) => tooling);
  const byPlace = new Map([...leading, ...following].map((site) => [JSON.stringify(site.at), site]));
  const broken = [...(locks.broken ?? []), ...((source && log.broken) || [])];
  const places = [...byPlace.values()];
  const sites = source ? places.filter(({ version }) => !isStamped(version)) : [];
  return { source, sites, places, names, loose: false, unpublished, broken };
}

const isSamePlace = (a: Place, b: Place): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Which of the folder's package files are this release, and not tooling that lives beside it. */
function releasedPackages(target: Target, pluginNames: readonly string[]): { own: OwnPackage[]; loose: boolean } {
  const all = target.file ? [] : packagesOf(target);
  const tied = all.filter(
    (one) => pluginNames.some((name) => sameProduct(name, one.name)) || launcherSites(target, one).length > 0,
  );
  if (tied.length > 0) return { own: tied, loose: false };
  const isServer = ({ registry }: OwnPackage) => target.formats.includes(registry === 'npm' ? 'npm' : 'python');
  const mayBeListed = ({ registry, tooling }: OwnPackage) =>
    registry === 'pypi' || !tooling || target.packageJson?.mcpName !== undefined;
  const main =
    pluginNames.length > 0
      ? all.find(({ tooling }) => !tooling)
      : (all.find(isServer) ?? all.find((one) => target.formats.includes('server-json') && mayBeListed(one)));
  const own = main ? all.filter((one) => one === main || sameProduct(one.name, main.name)) : [];
  // A bundle's name is often for display, and it holds the package beside it whatever it is called.
  return { own, loose: own.length > 0 && pluginNames.length > 0 && !target.formats.includes('mcpb') };
}

/** Whether a site is right for a release of `version`. */
export function agrees(site: VersionSite, version: string): boolean {
  if (sameVersion(site.version, version)) return true;
  // The registry takes each version once, so a change to the entry alone is published as `1.2.0-1`.
  if (site.kind === 'registry') return site.version.startsWith(`${version}-`) && /-\d+$/.test(site.version);
  // Pre-releases seldom get a section of their own.
  return site.kind === 'changelog' && /^\d+\.\d+\.\d+(?:[-a-z]|\.dev)/.test(version);
}
