import { posix } from 'node:path';
import type { Place, Snapshot } from '@plugproof/core';
import type { Effect, Problems } from './problems.ts';
import { quote } from './shape.ts';
import { readText } from './text-file.ts';

const LONGEST_PATH = 4096;

export const joinPath = (folder: string, name: string): string =>
  folder && name ? `${folder}/${name}` : folder || name;
export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** The folders that hold a path, nearest first. The last is the root. */
export const foldersAbove = (path: string): string[] =>
  path === '' ? [] : [parentOf(path), ...foldersAbove(parentOf(path))];

/** A path as seen from one of the folders that hold it. */
export const pathFrom = (folder: string, path: string): string =>
  folder === '' ? path : path.slice(folder.length + 1);

/** A path in a snapshot's spelling (`''` is the root); undefined when it is absolute, climbs out or is too long to exist. */
export function inside(path: string, from = ''): string | undefined {
  if (path.length > LONGEST_PATH || /^(?:[/\\]|[A-Za-z]:[/\\])/.test(path)) return undefined;
  const normal = posix.join(from, path).replace(/\/$/, '');
  if (normal === '..' || normal.startsWith('../')) return undefined;
  return normal === '.' ? '' : normal;
}

/** Follows links. */
export function kindOf(files: Snapshot, path: string): 'file' | 'folder' | undefined {
  const real = path === '' ? '' : files.resolve(path);
  if (real === undefined) return undefined;
  return files.entry(real) ? 'file' : 'folder';
}

/** The names in a folder, following links; none when it is not a folder. */
export const namesIn = (files: Snapshot, folder: string): readonly string[] =>
  files.list(folder) ?? files.list(files.resolve(folder) ?? folder) ?? [];

/** The path that exists and differs from this one in letter case at most. */
export function realSpelling(files: Snapshot, path: string): string | undefined {
  let real = '';
  for (const segment of path.split('/')) {
    const names = namesIn(files, real);
    const lower = segment.toLowerCase();
    const name = names.includes(segment) ? segment : names.find((other) => other.toLowerCase() === lower);
    if (name === undefined) return undefined;
    real = joinPath(real, name);
  }
  return real;
}

/** Whether the path goes through a link that leaves the package, so that nothing is known of what it names. */
export function leadsOut(files: Snapshot, path: string): boolean {
  for (let prefix = path; prefix !== ''; prefix = parentOf(prefix)) {
    const target = files.entry(prefix)?.linkTarget;
    if (target !== undefined) return inside(target, parentOf(prefix)) === undefined;
  }
  return false;
}

/**
 * False, with a problem that names the cause, when a path names nothing that ships. A link out of the package passes:
 * the link itself is the finding.
 */
export function expectPath(log: Problems, files: Snapshot, path: string, at: Place, effect: Effect): boolean {
  if (kindOf(files, path) || leadsOut(files, path)) return true;
  const real = realSpelling(files, path);
  if (real !== undefined && real !== path) {
    const message = `${quote(path)} is spelt ${quote(real)} on disk, so it is not found on Linux`;
    log.add(effect, 'file-case', at, message, 'Use the same letter case in both.');
  } else if (isInSubmodule(files, path)) {
    const message = `${quote(path)} is in a submodule that is not checked out`;
    log.add('objection', 'missing-file', at, message, 'Run: git submodule update --init');
  } else if (files.leftOut(path)) {
    log.add(effect, 'not-shipped', at, `${quote(path)} is in the working tree, but users will not get it`);
  } else log.push({ kind: 'missing-file', effect, at, message: `${quote(path)} does not exist`, missing: path });
  return false;
}

/** A submodule that has been checked out is a folder like any other. */
function isInSubmodule(files: Snapshot, path: string): boolean {
  if (files.entry('.gitmodules')?.kind !== 'file') return false;
  const folders = Array.from(
    readText(files, '.gitmodules').text.matchAll(/^[ \t]*path *= *(\S+)/gm),
    ([, folder = '']) => folder,
  );
  return folders.some((folder) => `${path}/`.startsWith(`${folder}/`) && !kindOf(files, folder));
}

/** False, with a problem, when a file that is started directly has no execute bit. */
export function expectExecutable(log: Problems, files: Snapshot, path: string, at: Place, effect: Effect): boolean {
  const entry = files.entry(files.resolve(path) ?? path);
  // Windows has no such bit, and starts these by their ending.
  if (!entry || entry.executable || /\.(?:exe|bat|ps1)$/i.test(path)) return true;
  const fix = `Run: git update-index --chmod=+x ${path}. Or name the interpreter before it.`;
  log.add(effect, 'not-executable', at, `${quote(path)} is started directly, but has no execute bit`, fix);
  return false;
}

/** A host's manifest, and then the names that it is given by mistake. */
export const manifestSpellings = (folder: string): string[] => [
  ...['plugin.json', 'Plugin.json', 'plugin.JSON', 'plugin.jsonc', 'plugins.json', 'manifest.json'].map(
    (name) => `${folder}/${name}`,
  ),
  ...['_plugin', '-plugins', ''].map((ending) => `${folder.replace('-plugin', ending)}/plugin.json`),
];
