import { posix } from 'node:path';
import { isObject, type Snapshot, toPointer, valueAt } from '@plugproof/core';
import { type Document, readDocument, type Target, textOf } from '@plugproof/manifest-schema';
import { foldersAbove } from '@plugproof/manifest-schema/internal';
import type { OwnPackage } from './packages.ts';
import { type BrokenFile, type FoundSites, pythonName, type VersionSite } from './site.ts';

const NPM_LOCKS = ['npm-shrinkwrap.json', 'package-lock.json'];

export function npmLockfiles(target: Target): FoundSites {
  const sites: VersionSite[] = [];
  const broken: BrokenFile[] = [];
  for (const file of NPM_LOCKS) {
    const lock = readDocument(target.files, file);
    if (!lock) continue;
    if (lock.error) broken.push({ at: lock.error.at, message: `${file} cannot be read: ${lock.error.message}` });
    else if (!isObject(lock.value)) broken.push({ at: { file }, message: `${file} is not a JSON object` });
    else sites.push(...sitesIn(lock, file, ['/version', '/packages//version']));
  }
  return { sites: sites.length + broken.length > 0 ? sites : workspaceSites(target), broken };
}

const sitesIn = (lock: Document, file: string, pointers: readonly string[]): VersionSite[] =>
  pointers.flatMap((pointer) => {
    const version = valueAt(lock.value, pointer);
    return typeof version === 'string' ? [{ kind: 'lockfile' as const, version, at: { file, pointer } }] : [];
  });

/** Every member of a workspace asks for the same large file. */
const rootLocks = new WeakMap<Snapshot, Document | undefined>();

function workspaceSites({ tree, dir }: Target): VersionSite[] {
  if (dir === '') return [];
  if (!rootLocks.has(tree)) rootLocks.set(tree, readDocument(tree, 'package-lock.json'));
  const lock = rootLocks.get(tree);
  const file = posix.relative(`/${dir}`, '/package-lock.json');
  return lock ? sitesIn(lock, file, [toPointer('packages', dir, 'version')]) : [];
}

/** The project's entry in its own uv.lock, or else in that of the workspace around it. */
export function uvLockfile({ tree, dir }: Target, { name }: OwnPackage): VersionSite[] {
  const home = [dir, ...foldersAbove(dir)].find((folder) => tree.entry(posix.join(folder, 'uv.lock')));
  if (home === undefined) return [];
  const text = textOf(tree, posix.join(home, 'uv.lock')) ?? '';
  const local =
    /^name = "([^"\n]+)"\r?\nversion = "([^"\n]+)(?="\r?\nsource = \{ (?:editable|virtual) = "([^"\n]+)" \})/gm;
  const way = posix.relative(`/${home}`, `/${dir}`) || '.';
  const match = [...text.matchAll(local)].find((entry) => entry[1] === pythonName(name) && entry[3] === way);
  const version = match?.[2];
  if (!match || !version) return [];
  const file = posix.relative(`/${dir}`, posix.join('/', home, 'uv.lock'));
  const offset = match.index + match[0].length - version.length;
  return [{ kind: 'lockfile', version, at: { file, offset, length: version.length } }];
}
