import { posix } from 'node:path';
import type { Severity } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { agrees, compareReleases, type VersionSite, type Versions } from '@plugproof/metadata-sync';

/** The version of a branch on its way to a release. A registry entry rightly names an earlier one. */
const BETWEEN_RELEASES = /\.dev\d*$|-(?:dev|snapshot)$/i;

/** How much it matters that `site` differs from `source`: an error when users would get the wrong release. */
export function driftSeverity(site: VersionSite, source: VersionSite, versions: Versions, target: Target): Severity {
  const published = target.origin === 'archive';
  switch (site.kind) {
    case 'lockfile':
    case 'source':
      return 'warning';
    case 'changelog':
      // No host reads it. Only a missing section for this very release is sure to be an oversight.
      return !published && !versions.loose && releasesApart(site.version, source.version) === 1 ? 'error' : 'warning';
    case 'registry':
    case 'registry-package': {
      // The registry allows the entry's own version to run ahead of its packages'.
      const ahead = site.kind === 'registry' && compareReleases(site.version, source.version) > 0;
      const packages = versions.sites.filter(({ kind }) => kind === 'registry-package');
      const harmless = ahead && packages.length > 0 && packages.every((one) => agrees(one, source.version));
      if (BETWEEN_RELEASES.test(source.version)) return 'warning';
      return published || harmless || site.manual || stampedOnRelease(target, site) ? 'warning' : 'error';
    }
    default: {
      const plugin = versions.sites.filter(({ kind }) => kind === 'manifest' || kind === 'listing');
      // A host takes the version in a marketplace entry only when the manifest has none.
      if (site.kind === 'listing' && plugin.some(({ kind }) => kind === 'manifest')) return 'warning';
      if (/(?:^|\/)manifest\.json$/.test(site.at.file) && stampedOnRelease(target, site)) return 'warning';
      const agreed = site.kind !== 'launcher' && plugin.every((one) => agrees(one, site.version));
      return versions.loose && agreed ? 'warning' : 'error';
    }
  }
}

/** The fewest releases that lead from one version to the other: 1.0.0 to 1.2.3 takes five. */
function releasesApart(older: string, newer: string): number {
  const [from = [], to = []] = [older, newer].map((version) => (version.match(/\d+/g) ?? []).slice(0, 3).map(Number));
  const first = to.findIndex((part, index) => part !== from[index]);
  const step = (to[first] ?? 0) - (from[first] ?? 0);
  return step <= 0 ? 0 : to.slice(first + 1).reduce((sum, part) => sum + part, step);
}

const SETS_VERSION = /\.version\b["']?\]? *\|?= *[^=]|\bsed\b.{0,400}version|\[["']version["']\] *=/i;

/** Whether a workflow or script rewrites the file before it is published, so that the committed copy is only a template. */
function stampedOnRelease({ tree, dir }: Target, { at }: VersionSite): boolean {
  const name = posix.basename(at.file);
  const folders = new Set(['.github/workflows', 'scripts', posix.join(dir, 'scripts')]);
  const scripts = [...folders].flatMap((folder) => tree.list(folder)?.map((file) => `${folder}/${file}`) ?? []);
  return scripts.some((file) => {
    const text = textOf(tree, file) ?? '';
    // A workflow does many things, so there the two must stand close together.
    if (!file.startsWith('.github/')) return text.includes(name) && SETS_VERSION.test(text);
    const mentions = Array.from(text.matchAll(/(?:server|manifest)\.json/g)).filter(([found]) => found === name);
    return mentions.some(({ index }) => SETS_VERSION.test(text.slice(Math.max(0, index - 400), index + 400)));
  });
}
