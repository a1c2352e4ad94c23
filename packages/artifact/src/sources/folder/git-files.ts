import type { Snapshot } from '@plugproof/core';
import { repositoryAt } from '../../git/repository.ts';
import { enter, type GitView, isIgnored, viewFrom, withIgnoreFile } from './git-view.ts';
import { type OnFile, walk } from './walk.ts';

/**
 * What a clone would hold if all that git does not ignore were committed. Where no repository tracks anything, the
 * folder may be a download, whose ignore files hide nothing from a host. There, `unscanned` names what was left out.
 */
export function gitFiles(root: string, label: string, onFile?: OnFile): { tree: Snapshot; unscanned: string[] } {
  const unscanned: string[] = [];
  const tree = walk<GitView>(
    root,
    label,
    {
      start: viewFrom(root),
      open(outer, dir, entries) {
        if (!entries.some(({ name }) => name.startsWith('.git'))) return outer;
        const nested = dir !== root && entries.some(({ name }) => name === '.git') && repositoryAt(dir);
        const view = nested ? viewFrom(dir, nested) : outer;
        const hasIgnoreFile = entries.some(({ name, type }) => name === '.gitignore' && type.isFile());
        return hasIgnoreFile ? withIgnoreFile(view, dir) : view;
      },
      folder(view, name) {
        const inside = enter(view, name);
        const tracked = view.trackedFolders.has(inside.prefix) || view.tracked.has(view.prefix + name);
        if (name === 'node_modules') return tracked ? { ...inside, excluded: () => true } : undefined;
        return tracked || !inside.excluded() ? inside : undefined;
      },
      file: (view, name) => view.tracked.get(view.prefix + name) ?? (name !== 'node_modules' && !isIgnored(view, name)),
      onLeftOut(view, path) {
        const isGitFolder = path === '.git' && repositoryAt(root) !== undefined;
        if (view.tracked.size === 0 && !isGitFolder) unscanned.push(path);
      },
    },
    onFile,
  );
  return { tree, unscanned: unscanned.sort() };
}

/** What tools and editors leave in a working folder. */
export const BY_PRODUCT =
  /(?:^|\/)(?:node_modules|\.?venv|__pycache__|\.\w+_cache|\.env(?:\.[\w.]+)?|\.DS_Store|Thumbs\.db|[^/]+\.(?:log|pyc|swp))$/;
/** What hosts find by its name alone. A file that a manifest names is looked for by that manifest's reader. */
const FOUND_BY_NAME =
  /(?:^|\/)(?:(?:\.\w+-plugin|hooks|skills|commands|agents|output-styles|monitors|rules)(?:\/|$)|(?:\.?mcp|\.lsp|\.app|hooks|plugin|gemini-extension)\.json$|(?:SKILL|GEMINI)\.md$)/;

/** Whether a path of `Source.unscanned` is one that a host would load unasked, and not a by-product of development. */
export const isLoadedByHosts = (path: string): boolean =>
  /(?:^|\/)skills\/(?:node_modules|\.?venv)$/.test(path) || (FOUND_BY_NAME.test(path) && !BY_PRODUCT.test(path));
