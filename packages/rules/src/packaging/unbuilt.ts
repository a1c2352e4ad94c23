import { posix } from 'node:path';
import { globMatcher, type Snapshot } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { objectOf } from '../values.ts';
import { graphsOf } from './code/graph.ts';
import { binsOf, isPrivate, jsonIn } from './npm-package.ts';

const OUTPUT_FOLDERS = ['dist', 'build', 'out', 'bundle'];
const BUILD_SCRIPT = /build|compile|bundle|^(?:prepack|prepare|prepublish(?:Only)?)$/;

/** Whether it is no fault that npm would not pack a file: it is yet to be built, or the package is never packed. */
export const isExcused = (target: Target, path: string): boolean =>
  isUnbuilt(target, path) || (isPrivate(target) && target.packed?.leftOut(path) === true);

/** Whether an npm package's file is absent only because the working tree has not been built. */
function isUnbuilt({ origin, files, tree, dir }: Target, path: string): boolean {
  const isOnDisk = (file: string) => files.resolve(file) !== undefined || files.leftOut(file);
  const [top = ''] = path.split('/');
  // Where a build has left its output, a file that is not among it has a wrong name.
  if (origin !== 'folder' || path === '' || top === '..' || isOnDisk(path) || files.leftOut(top)) return false;
  const hasBuild = [files, tree].some((snapshot) =>
    Object.keys(objectOf(jsonIn(snapshot, 'package.json')?.scripts)).some((name) => BUILD_SCRIPT.test(name)),
  );
  const isIgnored = ignores(files, path) || (dir !== '' && ignores(tree, `${dir}/${path}`));
  if (isIgnored) return hasBuild || OUTPUT_FOLDERS.includes(top);
  if (!hasBuild || OUTPUT_FOLDERS.some((folder) => files.leftOut(folder))) return false;
  const source = path.replace(/\.([cm]?)js$/, '.$1ts');
  const hasSource = [source, `src/${posix.basename(source)}`].some((file) => file !== path && files.entry(file));
  return !isOnDisk(top) ? top !== path || hasSource : source !== path && files.entry(source) !== undefined;
}

/** Near enough to git for a file that is not there to ask about: exceptions and letter classes are passed over. */
function ignores(files: Snapshot, path: string): boolean {
  const lines = (textOf(files, '.gitignore') ?? '').split('\n').map((line) => line.trim());
  const plain = lines.filter((line) => /^[^#!].{0,200}$/.test(line) && line.split('*').length <= 4);
  return globMatcher(plain.map((line) => line.replace(/^\//, './')))(path);
}

/** The files of an npm package's commands that a build has yet to make. `served`: the server's own command needs it. */
export function unbuiltFiles(target: Target): { readonly path: string; readonly served: boolean }[] {
  const bins = binsOf(target);
  const needed = [
    ...bins.map((bin) => ({ path: bin.path, bin })),
    ...graphsOf(target).flatMap(({ started, missing }) =>
      started.by === 'npm'
        ? missing.map(({ path }) => ({ path, bin: bins.find((bin) => bin.path === started.path) }))
        : [],
    ),
  ];
  return needed
    .filter(({ path }) => isUnbuilt(target, path))
    .map(({ path, bin }) => ({ path, served: bin === bins[0] }));
}
