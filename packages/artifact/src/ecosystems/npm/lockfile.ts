import { resolve } from 'node:path';
import { isObject, type JsonObject, LIMITS, redact } from '@plugproof/core';
import { isInside } from '../../paths.ts';
import { broken } from '../../stage/staging.ts';
import type { StagingFailure } from '../../types.ts';
import { bundledNames, installedDependencies, textOrEmpty } from './manifest.ts';
import { kindOf } from './spec.ts';

export interface Locked {
  /** Such as `node_modules/a/node_modules/b`. */
  readonly location: string;
  readonly name: string;
  readonly entry: JsonObject;
}

/** The packages of a lockfile of any version, less its root. */
export function lockedPackages(lockfile: JsonObject): Locked[] {
  const entries = isObject(lockfile.packages) ? Object.entries(lockfile.packages) : nested(lockfile, '', 0);
  return entries.flatMap(([location, entry]) => {
    if (location === '' || !isObject(entry)) return [];
    const name = typeof entry.name === 'string' ? entry.name : (location.split('node_modules/').at(-1) ?? location);
    return [{ location, name, entry }];
  });
}

function nested({ dependencies }: JsonObject, prefix: string, depth: number): [string, unknown][] {
  if (!isObject(dependencies) || depth > LIMITS.nesting) return [];
  return Object.entries(dependencies).flatMap(([name, entry]): [string, unknown][] => {
    const location = `${prefix}node_modules/${name}`;
    return [[location, entry], ...(isObject(entry) ? nested(entry, `${location}/`, depth + 1) : [])];
  });
}

/** Refuses a dependency from git or a URL: only the user's npm configuration may say where packages are fetched from. */
export function foreignDependency(owner: string, manifest: JsonObject): StagingFailure | undefined {
  const bundled = bundledNames(manifest);
  for (const [name, specifier] of installedDependencies(manifest)) {
    const kind = kindOf(specifier);
    if ((kind === 'git' || kind === 'url') && !bundled.includes(name))
      return notFetched(`${owner} takes ${name}`, kind);
  }
  return undefined;
}

export const notFetched = (subject: string, kind: 'git' | 'url'): StagingFailure => ({
  status: 'unsupported',
  code: 'not-in-registry',
  reason: redact(
    kind === 'git'
      ? `${subject} from git, which npm cannot install without running its code outside the sandbox`
      : `${subject} from a URL, and plugproof fetches only from your npm registry`,
  ),
});

export const outsidePath = (detail: readonly string[]): StagingFailure =>
  broken('local-dependency', 'a dependency is a path outside the package, which users do not have', detail);

/** Why the tree that a lockfile describes may not be installed in `project`, if there is a reason. */
export function vetLockfile(packages: readonly Locked[], project: string): StagingFailure | undefined {
  const outside = (path: string) => /^~|%/.test(path) || !isInside(project, resolve(project, path));
  for (const { location, name, entry } of packages) {
    const sources = [entry.resolved, entry.version].filter((source) => typeof source === 'string');
    const paths = sources.filter((source) => entry.link || kindOf(source) === 'path');
    if (outside(location) || paths.some((path) => outside(path.replace(/^file:/i, '')))) {
      return outsidePath([name]);
    }
    if (entry.inBundle) continue;
    if (!entry.link && sources.some((source) => kindOf(source) === 'git')) return notFetched(`it takes ${name}`, 'git');
    if (kindOf(textOrEmpty(entry.version)) === 'url') return notFetched(`it takes ${name}`, 'url');
    const foreign = foreignDependency(name, entry);
    if (foreign) return foreign;
  }
  return undefined;
}

/**
 * A lockfile or manifest as npm is given it. Without download addresses npm goes to the user's registry, and the digests
 * still bind the content. `hasShrinkwrap` goes too, or npm would take addresses from a dependency's own shrinkwrap.
 */
export const withoutAddresses = (document: JsonObject): string =>
  JSON.stringify(document, (key, value) => {
    if (/^(?:d|devD|optionalD|peerD)ependencies$/.test(key) && isObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([name, specifier]) => [name, withoutTag(specifier)]));
    }
    const isAddress = key === 'resolved' && typeof value === 'string' && kindOf(value) === 'url';
    return isAddress || key === 'hasShrinkwrap' ? undefined : value;
  });

/** npm believes that a locked package satisfies a tag, such as `latest`, only if it has an address. */
const withoutTag = (specifier: unknown): unknown =>
  typeof specifier === 'string' && kindOf(specifier) === 'registry'
    ? specifier.replace(/^(npm:.+@)?(?!v\d|x(?:\.|$))[a-z][\w.-]*$/i, '$1*')
    : specifier;
