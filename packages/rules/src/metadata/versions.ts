import type { Target } from '@plugproof/manifest-schema';
import { readVersions, type Versions } from '@plugproof/metadata-sync';

export const versionsOf = readVersions;

/** A plugin and a package in one folder may be released apart. */
export function allVersionsOf(target: Target): Versions[] {
  const versions = versionsOf(target);
  return versions.separate ? [versions, versions.separate] : [versions];
}
