import type { Severity } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { agrees, compareReleases, type VersionSite, type Versions } from '@plugproof/metadata-sync';

/** How much it matters that `site` differs from `source`: an error when users would get the wrong release. */
export function driftSeverity(site: VersionSite, source: VersionSite, versions: Versions, target: Target): Severity {
  const published = target.origin === 'archive';
  switch (site.kind) {
    case 'lockfile':
      return 'warning';
    case 'changelog': {
      // One that is many releases behind was given up, or came along when a plugin was copied into a catalogue.
      const givenUp = releasesApart(site.version, source.version) > (source.kind === 'package' ? 5 : 1);
      return published || versions.loose || givenUp ? 'warning' : 'error';
    }
    case 'registry':
    case 'registry-package': {
      // The registry allows the entry's own version to run ahead of its packages'.
      const ahead = site.kind === 'registry' && compareReleases(site.version, source.version) > 0;
      const packages = versions.sites.filter(({ kind }) => kind === 'registry-package');
      const harmless = ahead && packages.length > 0 && packages.every((one) => agrees(one, source.version));
      return published || harmless || site.manual || stampedOnRelease(target, site.at.file.replace(/^(?:\.\.\/)+/, ''))
        ? 'warning'
        : 'error';
    }
    default: {
      const plugin = versions.sites.filter(({ kind }) => kind === 'manifest' || kind === 'listing');
      // A host takes the version in a marketplace entry only when the manifest has none.
      if (site.kind === 'listing' && plugin.some(({ kind }) => kind === 'manifest')) return 'warning';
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

/** Whether a workflow rewrites the file before it publishes it, so that the committed copy is only a template. */
function stampedOnRelease({ tree }: Target, file: string): boolean {
  return (tree.list('.github/workflows') ?? []).some((name) => {
    const text = textOf(tree, `.github/workflows/${name}`) ?? '';
    const near = (at: number) => text.slice(Math.max(0, at - 400), at + 400);
    return Array.from(text.matchAll(/server\.json/g), ({ index }) => near(index)).some(
      (part) => part.includes(file) && /\.version\b["']?\]? *\|?= *[^=]|\bsed\b.*version|\['version'\] *=/i.test(part),
    );
  });
}
