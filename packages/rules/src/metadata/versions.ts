import type { Target } from '@plugproof/manifest-schema';
import { readVersions, type Versions } from '@plugproof/metadata-sync';

const read = new WeakMap<Target, Versions>();

/** Several rules ask, and a lockfile is costly to parse. */
export function versionsOf(target: Target): Versions {
  const versions = read.get(target) ?? readVersions(target);
  read.set(target, versions);
  return versions;
}
