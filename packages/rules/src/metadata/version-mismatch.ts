import type { Target } from '@plugproof/manifest-schema';
import { agrees, compareReleases, type VersionSite, type Versions } from '@plugproof/metadata-sync';
import { isRefused } from '../reported.ts';
import { defineRule, type Hit } from '../rule.ts';
import { driftSeverity } from './drift-severity.ts';
import { allVersionsOf } from './versions.ts';

export const versionMismatch = defineRule({
  id: 'metadata/version-mismatch',
  severity: 'error',
  summary: 'The files of one package state different versions',
  why: 'Hosts and registries each read a different file. Where one lags, users are told that they are up to date and never get the release, or get an old server with a new plugin. A lockfile alone, or a server.json that a workflow stamps, is a warning.',
  fix: 'Run `plugproof sync --write`, or `plugproof sync --to VERSION --write` to choose the version.',
  needs: ['target'],
  check: ({ target }) => allVersionsOf(target).flatMap((versions) => [...mismatches(target, versions)]),
});

function* mismatches(target: Target, versions: Versions): Iterable<Hit> {
  const { source, sites } = versions;
  if (!source) return;
  const wrong = sites.filter((site) => !agrees(site, source.version) && !isRefused(target, site.at));
  for (const version of new Set(wrong.map((site) => site.version))) {
    const group = wrong.filter((site) => site.version === version);
    const error = group.find((site) => driftSeverity(site, source, versions, target) === 'error');
    const files = [...new Set(group.map(label))];
    // When all the other files agree, the one that was edited is the place to look.
    const alone = group.length === sites.length - 1 && files.length > 1;
    const shown = alone ? source : (error ?? group[0]);
    // A server.json above the package may have another package.json beside it.
    const isAbove = group.some(({ kind, at }) => kind.startsWith('registry') && at.file.startsWith('../'));
    const followed = isAbove ? `${target.dir}/${source.at.file}` : label(source);
    yield {
      message: `${list(files)} ${files.length > 1 ? 'say' : 'says'} ${version}, but ${followed} says ${source.version}`,
      at: shown?.at,
      key: 'version',
      severity: error ? 'error' : 'warning',
      fix:
        compareReleases(version, source.version) > 0
          ? 'Choose the version: `plugproof sync --to VERSION --write`.'
          : group.every((site) => site.manual)
            ? `In ${group[0]?.at.file}, ${group[0]?.manual} (${source.version}).`
            : undefined,
    };
  }
}

const label = ({ kind, at }: VersionSite): string => {
  const file = at.file.replace(/^(?:\.\.\/)+/, '');
  if (kind === 'changelog') return `the newest section of ${file}`;
  if (kind === 'registry-package') return `a package in ${file}`;
  return kind === 'launcher' ? `the launcher in ${file}` : kind === 'listing' ? `the entry in ${file}` : file;
};

const list = (items: readonly string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join('');
