import { relative, resolve, sep } from 'node:path';
import { globMatcher } from '@plugproof/core';
import type { Config } from '@plugproof/manifest-schema';
import type { LoadedConfig } from './config.ts';

export type PackageEntry = NonNullable<Config['packages']>[string];

/** `globMatcher` also covers what is below a match. With a last name that no file can have, only the folder itself matches. */
const END = '/\0';

/** Whether a key of `packages` names this folder, which is absolute. As in a workspace, `a/*` does not match `a/b/c`. */
export function matchesPackage(glob: string, folder: string, { source }: LoadedConfig): boolean {
  if (!source) return false;
  const path = relative(source.folder, folder).replaceAll(sep, '/') || '.';
  const bare = glob
    .replaceAll('\\', '/')
    .replace(/^\.\/(?=.)|(?<=.)\/+$/g, '')
    .replace(/^\.\/$/, '.');
  // The root is no match for `*`, and nor is anything outside it.
  if (/^\.(?:$|\.(?:\/|$))/.test(path) && !bare.startsWith('.')) return bare === '**' && path === '.';
  return globMatcher([`./${bare}${END}`])(path + END);
}

/** What `packages` gives to a folder, without the keys of the top level. Undefined if no glob matches it. */
export function packageEntry(config: LoadedConfig, folder: string): PackageEntry | undefined {
  const entries = Object.entries(config.value.packages ?? {})
    .filter(([glob]) => matchesPackage(glob, resolve(folder), config))
    .map(([, entry]) => entry);
  return entries.length > 0 ? entries.reduce(overlay) : undefined;
}

/** Variables, rules and limits are merged by name. Any other key replaces the earlier one. */
export const overlay = <Base extends Config | PackageEntry>(base: Base, entry: PackageEntry): Base & PackageEntry => ({
  ...base,
  ...entry,
  env: { ...base.env, ...entry.env },
  rules: { ...base.rules, ...entry.rules },
  sandbox: { ...base.sandbox, limits: { ...base.sandbox?.limits, ...entry.sandbox?.limits } },
});
