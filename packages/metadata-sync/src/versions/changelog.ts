import type { Snapshot } from '@plugproof/core';
import { readText } from '@plugproof/manifest-schema/internal';
import { compareReleases, type FoundSites, sameProduct, VERSION, type VersionSite } from './site.ts';

/** The changelog's newest release section. `names` are those that a heading may put before the version. */
export function changelog(files: Snapshot, names: readonly string[]): FoundSites {
  const file = files.list('')?.find((name) => /^changelog(?:\.md|\.markdown)?$/i.test(name) && files.entry(name));
  // A link out of the folder is to another package's changelog.
  if (!file || !files.resolve(file)) return { sites: [] };
  const broken = (reason: string, offset?: number): FoundSites => ({
    sites: [],
    broken: [{ at: { file, offset }, message: `${file} cannot be read: ${reason}` }],
  });
  const { text, unreadable } = readText(files, file);
  if (unreadable) return broken(unreadable);
  if (text.includes('\0')) return broken('it is not text');
  const prose = text.replace(
    /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S]))/gm,
    (part) => ' '.repeat(part.length),
  );
  const conflict = prose.search(/^<{7} /m);
  if (conflict >= 0) return broken('an unresolved merge conflict', conflict);
  const releases = [...releasesIn(prose, file, names)];
  const [first, last] = [releases[0], releases.at(-1)];
  const oldestFirst = first && last && compareReleases(first.version, last.version) < 0 && releases.every(ascending);
  const newest = oldestFirst ? last : first;
  return { sites: newest ? [newest] : [] };
}

const ascending = (site: VersionSite, index: number, all: readonly VersionSite[]): boolean =>
  compareReleases(all[index - 1]?.version ?? site.version, site.version) <= 0;

/** `## [1.2.0] - DATE`, `## 1.2.0`, `### [1.2.0](URL) (DATE)`, `# NAME@1.2.0`, `## DATE - v1.2.0`, and underlined ones. */
function* releasesIn(text: string, file: string, names: readonly string[]): Iterable<VersionSite> {
  const release = new RegExp(
    `^(?:#+[ \\t]*)?(?:\\[?\\d{4}-\\d\\d-\\d\\d\\]?[ :(–—-]+)?[[*\`]*(?:([@A-Za-z][\\w./-]*?):?[ @-])?\\[?[vV]?(${VERSION})`,
  );
  for (const heading of text.matchAll(/^#{1,4}[ \t].*|^[[\w].*(?=\r?\n(?:===|---))/gm)) {
    const [whole = '', word, version] = release.exec(heading[0].slice(0, 300)) ?? [];
    if (!version || /unreleased|upcoming|\btb[ad]\b/i.test(heading[0])) continue;
    if (word && !/^(?:version|release)$/i.test(word) && !names.some((name) => sameProduct(name, word))) continue;
    const at = { file, offset: heading.index + whole.length - version.length, length: version.length };
    // Renaming the heading would pass one release's notes off as another's.
    yield { kind: 'changelog', version, at, manual: 'write a section for the release' };
  }
}
