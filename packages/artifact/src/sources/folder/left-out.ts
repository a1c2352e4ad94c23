import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, type Snapshot } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import type { Source } from '../../types.ts';
import { BY_PRODUCT, isLoadedByHosts } from './git-files.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { walk, wholeSnapshot } from './walk.ts';

/** The top-most paths that are on disk but not in a folder's tree, whichever ignore file or repository hides them. */
export function leftOutPaths({ root, label, tree }: Source): string[] {
  const paths: string[] = [];
  walk(root, label, {
    start: '',
    folder: (prefix, name) => (tree.list(prefix + name) ? `${prefix}${name}/` : undefined),
    file: (prefix, name) => tree.entry(prefix + name) !== undefined,
    onLeftOut: (_, path) => path !== '.git' && paths.push(path),
  });
  return paths.sort();
}

/**
 * The left-out paths for which only the folder's own word says that they do not belong to it. Without a repository that
 * is all of them. In a checkout it is each ignore file that hides itself, unless it lies in the dot folder of a tool.
 */
export const selfHiddenPaths = (source: Source, leftOut: readonly string[]): string[] =>
  leftOut.filter((path) => !BY_PRODUCT.test(path) && (source.unscanned !== undefined || hidesItself(source, path)));

function hidesItself({ root, label, tree }: Source, path: string): boolean {
  const isIgnoreFile = (file: string) => /^(?:[^.][^/]*\/)*\.gitignore$/.test(file);
  if (!attempt(() => lstatSync(join(root, path)))?.isDirectory()) return isIgnoreFile(path);
  if (isIgnoredWithin(tree, `${path}/`)) return false;
  return wholeSnapshot(join(root, path), label).files.some((file) => isIgnoreFile(`${path}/${file.path}`));
}

/**
 * The files at or below a left-out path that a host would load. In a checkout, a developer's own files, such as a local
 * .mcp.json, do not count if a .gitignore that is itself in the tree names them.
 */
export function hiddenHostFiles({ root, label, tree, unscanned }: Source, path: string): string[] {
  if (!isLoadedByHosts(path)) return [];
  const stats = attempt(() => lstatSync(join(root, path)));
  const mayLoad = (file: string, isLink = false) =>
    (isLink || /\.(?:mdc?|json|toml)$/i.test(file)) && (unscanned !== undefined || !isIgnoredWithin(tree, file));
  if (!stats?.isDirectory()) return mayLoad(path, stats?.isSymbolicLink()) ? [path] : [];
  return wholeSnapshot(join(root, path), label)
    .files.filter((file) => mayLoad(`${path}/${file.path}`, file.kind === 'symlink'))
    .map((file) => `${path}/${file.path}`);
}

function isIgnoredWithin(tree: Snapshot, file: string): boolean {
  let rules: IgnoreRules | undefined;
  let folder = '';
  for (const name of file.split(/(?<=\/)/)) {
    const ignoreFile = `${folder}.gitignore`;
    if (tree.entry(ignoreFile)?.kind === 'file')
      rules = new IgnoreRules(() => decodeText(tree.read(ignoreFile)).text, folder, rules);
    if (rules?.ignores(folder, name)) return true;
    folder += name;
  }
  return false;
}
