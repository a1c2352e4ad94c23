import { packagePath, type Target } from '@plugproof/manifest-schema';
import { isPluginFormat } from '@plugproof/manifest-schema/internal';
import { launcherSites } from './launchers.ts';
import type { OwnPackage } from './packages.ts';
import { compareReleases, isAhead, sameVersion, type VersionSite } from './site.ts';

/** What `npm init`, `uv init` and templates write. */
const FIRST_VERSIONS = ['1.0.0', '0.1.0', '0.0.1'];

/**
 * Whether a package file states the version of the plugin in its folder. `plugin` is the plugin's own version, and
 * `logged` the changelog's newest.
 */
export function isPluginRelease(target: Target, one: OwnPackage, plugin?: VersionSite, logged?: VersionSite): boolean {
  const version = one.site?.version;
  if (!plugin || !version || sameVersion(version, plugin.version) || launcherSites(target, one).length > 0) return true;
  // A package file that was never moved from its first version is not where the releases are counted.
  const isFarBehind = isAhead(plugin.version, version) && !nextReleases(version).includes(plugin.version);
  if (FIRST_VERSIONS.includes(version) && isFarBehind) return false;
  if (!one.tooling) return runsOwnCode(target, one) || publishesPlugin(target, one, plugin);
  // Nobody gets a private package, but `npm version` and release tools keep a plugin's version in one.
  if (compareReleases(version, plugin.version) <= 0 || FIRST_VERSIONS.includes(version)) return false;
  return (
    nextReleases(plugin.version).includes(version) || (logged !== undefined && sameVersion(logged.version, version))
  );
}

function nextReleases(version: string): string[] {
  const [major = 0, minor = 0, patch = 0] = (version.match(/\d+/g) ?? []).map(Number);
  return [`${major + 1}.0.0`, `${major}.${minor + 1}.0`, `${major}.${minor}.${patch + 1}`];
}

/** A server package whose plugin starts it from the folder. */
const runsOwnCode = ({ formats, servers }: Target, { registry }: OwnPackage): boolean =>
  formats.includes(registry === 'npm' ? 'npm' : 'python') &&
  servers.some(
    ({ format, launch }) =>
      isPluginFormat(format) &&
      launch?.kind === 'stdio' &&
      [launch.command, ...launch.args].some((word) => packagePath(word) !== undefined),
  );

/** An npm package that holds the plugin's manifest. Without a `files` list, a command-line tool holds it by accident. */
function publishesPlugin(
  { packageJson = {}, formats }: Target,
  { registry }: OwnPackage,
  { at }: VersionSite,
): boolean {
  if (registry !== 'npm') return false;
  const { files, bin } = packageJson;
  if (!Array.isArray(files)) return bin === undefined || formats.includes('npm');
  const [top = ''] = at.file.split('/');
  return files.some((pattern) => typeof pattern === 'string' && pattern.replace(/^\.?\//, '').startsWith(top));
}
