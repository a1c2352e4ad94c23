import type { Bump, Change, Changes } from '@plugproof/core';
import type { SemVer } from 'semver';
import coerce from 'semver/functions/coerce.js';
import parse from 'semver/functions/parse.js';

const BUMPS: readonly Bump[] = ['none', 'patch', 'minor', 'major'];

const read = (version = ''): SemVer | null => parse(version, { loose: true }) ?? coerce(version, { loose: true });

/** 2025.8.21 or 20250821.0.0. */
const isDate = ({ major }: SemVer): boolean => /^20\d\d(\d\d){0,2}$/.test(String(major));

/** The bump that the changes need, and whether going from one version to the other makes it. */
export function assessBump(
  items: readonly Pick<Change, 'needs'>[],
  from?: string,
  to?: string,
): Pick<Changes, 'needs' | 'needsVersion' | 'announced'> {
  const needs = BUMPS.findLast((bump) => items.some((item) => item.needs === bump)) ?? 'none';
  if (needs === 'none') return { needs };
  if (!from || !to || from === to) return { needs, needsVersion: leastVersion(read(from), needs), announced: false };
  const [old, next] = [read(from), read(to)];
  if (!old || !next) return { needs };
  if (isDate(old)) return { needs, announced: next.compare(old) < 0 ? false : undefined };
  // Semantic versioning allows any change after a pre-release.
  if (old.prerelease.length > 0) return { needs, announced: next.compare(old) > 0 };
  const needsVersion = leastVersion(old, needs) ?? from;
  return { needs, needsVersion, announced: next.compareMain(needsVersion) >= 0 };
}

/** As npm's `^` reads versions: below 1.0.0 everything moves one place to the right, and below 0.1.0 two. */
function leastVersion(old: SemVer | null, needs: Bump): string | undefined {
  if (!old || isDate(old) || old.prerelease.length > 0) return undefined;
  const parts = [old.major, old.minor, old.patch];
  const shift = old.major > 0 ? 0 : old.minor > 0 ? 1 : 2;
  const place = Math.min(2, 3 - BUMPS.indexOf(needs) + shift);
  return parts.map((part, index) => (index < place ? part : index === place ? part + 1 : 0)).join('.');
}
