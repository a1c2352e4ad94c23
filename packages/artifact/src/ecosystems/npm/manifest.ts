import { posix } from 'node:path';
import { decodeText, isObject, type JsonObject, LIMITS, type Snapshot } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { readOptional } from '../../snapshot/disk.ts';

export const NPM_LOCKFILES = ['npm-shrinkwrap.json', 'package-lock.json'] as const;

export const hasLockfile = (files: Snapshot): boolean =>
  [...NPM_LOCKFILES, 'bun.lock', 'bun.lockb'].some((name) => files.entry(name));

export function parseObject(text: string | undefined): JsonObject | undefined {
  const value: unknown = attempt(() => JSON.parse((text ?? '').replace(/^\ufeff/, '')));
  return isObject(value) ? value : undefined;
}

export const objectAt = (path: string): JsonObject | undefined => parseObject(readOptional(path));

export const objectIn = (files: Snapshot, path: string): JsonObject | undefined =>
  files.resolve(path) === undefined
    ? undefined
    : parseObject(attempt(() => decodeText(files.read(path, { limit: LIMITS.documentBytes })).text));

export const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

export const stringEntries = (value: unknown): [string, string][] =>
  Object.entries(isObject(value) ? value : {}).filter((pair): pair is [string, string] => typeof pair[1] === 'string');

export const INSTALLED_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies'] as const;

/** Each name and specifier that an install for production asks for. */
export const installedDependencies = (manifest: JsonObject): [string, string][] =>
  INSTALLED_FIELDS.flatMap((field) => stringEntries(manifest[field]));

export function bundledNames(manifest: JsonObject): string[] {
  const declared = manifest.bundleDependencies ?? manifest.bundledDependencies;
  return declared === true ? stringEntries(manifest.dependencies).map(([name]) => name) : strings(declared);
}

export const isPackageName = (name: string): boolean => /^(?:@\w[\w.~-]*\/[\w~-][\w.~-]*|\w[\w.~-]*)$/.test(name);

/** A manifest may hold any JSON where text belongs, and `String` throws on some objects. */
export const textOrEmpty = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A path of a manifest as npm takes it: it cannot leave the package. */
export const insidePackage = (path: string): string => posix.join('/', path.replaceAll('\\', '/')).slice(1);

/** The file of each command, by its name. */
export function binsOf({ name, bin }: JsonObject): Map<string, string> {
  const listed = Array.isArray(bin) ? strings(bin).map((path) => [path, path] as const) : stringEntries(bin);
  const pairs = typeof bin === 'string' ? [[textOrEmpty(name), bin] as const] : listed;
  return new Map(pairs.map(([key, path]) => [posix.basename(key.replace(/[\\:]/g, '/')), insidePackage(path)]));
}

/** As npx chooses: the only file that the commands name, or the command named after the package. */
export function defaultBin(manifest: JsonObject): string | undefined {
  const bins = binsOf(manifest);
  const own = posix.basename(textOrEmpty(manifest.name));
  if (new Set(bins.values()).size === 1) return [...bins.keys()][0];
  return bins.has(own) ? own : undefined;
}
