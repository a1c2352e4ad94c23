import { decodeText, type Severity } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { agrees, compareReleases, type VersionSite, type Versions } from '@plugproof/metadata-sync';

/** How much it matters that `site` differs from `source`: an error when users would get the wrong release. */
export function driftSeverity(site: VersionSite, source: VersionSite, versions: Versions, target: Target): Severity {
  const published = target.origin === 'archive';
  switch (site.kind) {
    case 'lockfile':
      return 'warning';
    case 'changelog':
      // A plugin that is copied into a catalogue often carries the changelog of the place that it came from.
      return published ||
        versions.loose ||
        (source.kind !== 'package' && releasesApart(site.version, source.version) > 1)
        ? 'warning'
        : 'error';
    case 'registry':
    case 'registry-package': {
      // The registry allows the entry's own version to run ahead of its packages'.
      const ahead = site.kind === 'registry' && compareReleases(site.version, source.version) > 0;
      const packages = versions.sites.filter(({ kind }) => kind === 'registry-package');
      const harmless = ahead && packages.length > 0 && packages.every((one) => agrees(one, source.version));
      return published || harmless || site.manual || stampedOnRelease(target, site.at.file) ? 'warning' : 'error';
    }
    default: {
      const plugin = versions.sites.filter(({ kind }) => kind === 'manifest' || kind === 'listing');
      return versions.loose && plugin.every((one) => agrees(one, site.version)) ? 'warning' : 'error';
    }
  }
}

/** The step in the first number that differs. */
function releasesApart(older: string, newer: string): number {
  const [a, b] = [older, newer].map((version) => version.match(/\d+/g) ?? []);
  return b?.map((part, index) => Number(part) - Number(a?.[index] ?? 0)).find((step) => step !== 0) ?? 0;
}

/** Whether a workflow rewrites the file before it publishes it, so that the committed copy is only a template. */
function stampedOnRelease({ tree }: Target, file: string): boolean {
  return (tree.list('.github/workflows') ?? []).some((name) => {
    try {
      const { text } = decodeText(tree.read(`.github/workflows/${name}`));
      const near = (at: number) => text.slice(Math.max(0, at - 400), at + 400);
      return Array.from(text.matchAll(/server\.json/g), ({ index }) => near(index)).some(
        (part) =>
          part.includes(file) && /\.version\b["']?\]? *\|?= *[^=]|\bsed\b.*version|\['version'\] *=/i.test(part),
      );
    } catch {
      return false;
    }
  });
}
