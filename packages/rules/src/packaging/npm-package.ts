import { posix } from 'node:path';
import { type Finding, isObject, type JsonObject, type Place, type Snapshot, toPointer } from '@plugproof/core';
import { readDocument, type Target } from '@plugproof/manifest-schema';
import { onceEach } from '../once-each.ts';
import { listOf, objectOf } from '../values.ts';

export interface Bin {
  readonly name: string;
  readonly path: string;
  /** The severity of a fault in this file. It is a warning for a command that no user of the server or plugin starts. */
  readonly severity: 'error' | 'warning';
  readonly at: Place;
}

export interface Dependency {
  readonly name: string;
  readonly specifier: string;
  readonly field: string;
  readonly at: Place;
}

export const jsonIn = (files: Snapshot, path: string): JsonObject | undefined => {
  const value = readDocument(files, path)?.value;
  return isObject(value) ? value : undefined;
};

/** package.json as users get it: a workspace's package manager rewrites it when it packs. */
export const shippedManifest = onceEach(
  ({ packed, packageJson }: Target): JsonObject => (packed && jsonIn(packed, 'package.json')) ?? packageJson ?? {},
);

/** The commands of an npm package, one for each file, with the server's first. Other targets have none. */
export function binsOf(target: Target): Bin[] {
  const { bin, name: own } = target.packed ? shippedManifest(target) : ({} as JsonObject);
  const served = target.servers.find(({ format }) => format === 'npm')?.name;
  const isUsed = bin !== undefined && !isPrivate(target) && !isBesidePlugin(target);
  const listed = typeof bin === 'object' && bin !== null;
  const entries = listed ? Object.entries(bin) : [[typeof own === 'string' ? own : '', bin] as const];
  const all = entries.flatMap(([key, file]): Bin[] => {
    if (typeof file !== 'string') return [];
    const name = posix.basename(Array.isArray(bin) ? file : key);
    const path = posix.join('/', file.replaceAll('\\', '/')).slice(1);
    const severity = isUsed && (name === served || !listed) ? 'error' : 'warning';
    return [{ name, path, severity, at: listed ? inManifest('bin', key) : inManifest('bin') }];
  });
  all.sort((a, b) => Number(b.name === served) - Number(a.name === served));
  return all.filter(({ path }, index) => all.findIndex((other) => other.path === path) === index);
}

/** A working tree that npm refuses to publish. */
export const isPrivate = ({ origin, packageJson }: Target): boolean =>
  origin === 'folder' && packageJson?.private === true;

/** The package only came along when a catalogue copied the plugin, and the plugin does not launch it. */
const isBesidePlugin = (target: Target): boolean =>
  target.listings.some(({ at }) => at.file.startsWith('../')) &&
  !target.formats.includes('server-json') &&
  !launchesOwnPackage(target);

/** Whether a server's command names the target's own npm package, as in `npx notes-mcp`. */
function launchesOwnPackage({ servers, packageJson }: Target): boolean {
  const name = packageJson?.name;
  const words = servers.flatMap(({ declared: { command, args } }) => (command ? [command, ...args] : []));
  return words.some(({ value }) => value === name || value.startsWith(`${name}@`));
}

/** The rules that judge the npm package alone. */
const NPM_RULES = ['missing-bin', 'no-shebang', 'undeclared-import', 'local-specifier'].map(
  (name) => `packaging/${name}`,
);

/** Whether a finding is about an npm command that the plugin or bundle in the same folder never starts. */
export const isOfUnusedBin = (target: Target, { rule }: Pick<Finding, 'rule'>): boolean =>
  NPM_RULES.includes(rule) && !launchesOwnPackage(target);

export const inManifest = (...keys: string[]): Place => ({ file: 'package.json', pointer: toPointer(...keys) });

export const hasScript = (target: Target, names: readonly string[]): boolean =>
  names.some((name) => objectOf(shippedManifest(target).scripts)[name]);

/** What npm fetches for a user. A bundled dependency comes inside the tarball, so its specifier plays no part. */
export function fetchedDependencies(target: Target): Dependency[] {
  const manifest = shippedManifest(target);
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const isBundled = (name: string) =>
    (bundled === true || listOf(bundled).includes(name)) && target.packed?.list(`node_modules/${name}`);
  const isOptionalPeer = (name: string) => objectOf(objectOf(manifest.peerDependenciesMeta)[name]).optional === true;
  return ['dependencies', 'optionalDependencies', 'peerDependencies'].flatMap((field) =>
    Object.entries(objectOf(manifest[field])).flatMap(([name, specifier]) =>
      typeof specifier !== 'string' || isBundled(name) || (field === 'peerDependencies' && isOptionalPeer(name))
        ? []
        : [{ name, specifier: specifier.trim(), field, at: inManifest(field, name) }],
    ),
  );
}

/** A few names for a message, and how many more there are. */
export const some = (names: readonly string[]): string =>
  names.length > 4 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
