import { posix } from 'node:path';
import type { JsonObject, Snapshot } from '@plugproof/core';
import { binsOf, insidePackage, stringEntries, strings, textOrEmpty } from './manifest.ts';

/** Matches every path that npm ignores by default, and a few more. */
const MAY_BE_IGNORED = /\/\.|\.(?:orig|log|gypi)$|CVS\/|^archived-packages\//i;

/** An entry of `files` as npm 12 takes it: a glob from the root, whether or not it has a slash. */
const globOf = (entry: string): string => entry.replace(/^!*(?:\.?\/)?/, '').replace(/(?<!\/)\/+$/, '');

/** The ignore rules that npm 12 makes of `files`. A later entry outranks an earlier one, and a folder brings all in it. */
export const npm12Rules = (files: readonly string[]): string[] => [
  '*',
  ...files.flatMap((entry) => {
    const [glob, sign] = [globOf(entry), entry.startsWith('!') ? '' : '!'];
    return glob === '' ? [] : [`${sign}/${glob}`, `${sign}/${glob}/**`];
  }),
];

/** The files that npm 12 leaves out of every package, and its predecessors do not. */
export const neverPackedByNpm12 = ({ patchedDependencies }: JsonObject): string[] => [
  'npm-shrinkwrap.json',
  'bun.lock',
  '.npm-extension.mjs',
  '.npm-extension.cjs',
  ...stringEntries(patchedDependencies).map(([, path]) => insidePackage(path)),
];

/**
 * Whether npm 12 surely reads `files` as the npm that packed these files did, so that they need not be listed again. It
 * does when each entry is a plain path, and each packed file is one of them, is in one of them, or is always packed.
 */
export function readsFilesAlike(manifest: JsonObject, packed: Snapshot): boolean {
  if (!Array.isArray(manifest.files)) return true;
  const entries = strings(manifest.files);
  if (!entries.every((entry) => /^[\w@./ -]+$/.test(entry))) return false;
  const paths = new Set(entries.map(globOf));
  // Before npm 12, a file that is named outranks the ignore files and the defaults of its folder.
  const has = (path: string) => packed.entry(path) !== undefined || packed.leftOut(path);
  const hasIgnoreFile = (dir: string): boolean =>
    dir !== '.' && (has(`${dir}/.npmignore`) || has(`${dir}/.gitignore`) || hasIgnoreFile(posix.dirname(dir)));
  const mayBeIgnored = (path: string) => MAY_BE_IGNORED.test(path) || hasIgnoreFile(posix.dirname(path));
  if ([...paths].some((path) => packed.entry(path) && mayBeIgnored(path))) return false;
  const required = [textOrEmpty(manifest.main), textOrEmpty(manifest.browser), ...binsOf(manifest).values()];
  for (const path of required) paths.add(insidePackage(path));
  const isNamed = (path: string): boolean => paths.has(path) || (path.includes('/') && isNamed(posix.dirname(path)));
  return packed.files.every(({ path }) => !path.includes('/') || path.startsWith('node_modules/') || isNamed(path));
}
