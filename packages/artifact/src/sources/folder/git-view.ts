import { join, relative, sep } from 'node:path';
import { trackedFiles } from '../../git/index-file.ts';
import { findRepository, type Repository } from '../../git/repository.ts';
import { readOptional } from '../../snapshot/disk.ts';
import { IgnoreRules } from './ignore-rules.ts';

/** What git knows at one folder. Paths are from the top of the working tree, and a folder's ends in `/`. */
export interface GitView {
  readonly prefix: string;
  readonly tracked: ReadonlyMap<string, number>;
  readonly trackedFolders: ReadonlySet<string>;
  readonly rules?: IgnoreRules;
  /** Whether this folder is itself ignored, so that only its tracked files ship. */
  excluded(): boolean;
}

/** The view from a folder that the user named, before its own ignore file is added. */
export function viewFrom(dir: string, repository: Repository | undefined = findRepository(dir)): GitView {
  const alone = { prefix: '', tracked: new Map(), trackedFolders: new Set<string>(), excluded: () => false };
  if (!repository) return alone;
  const names = relative(repository.root, dir).split(sep).filter(Boolean);
  const tracked = trackedFiles(repository, names.map((name) => `${name}/`).join(''));
  let view: GitView = {
    ...alone,
    tracked,
    trackedFolders: foldersOf(tracked.keys()),
    rules: new IgnoreRules(() => readOptional(join(repository.commonDir, 'info/exclude')), ''),
  };
  for (const name of names) view = enter(withIgnoreFile(view, join(repository.root, view.prefix)), name);
  // The user named a folder that the repository ignores, such as a build or a download, so only its own rules apply.
  return tracked.size === 0 && view.excluded() ? alone : view;
}

export const withIgnoreFile = (view: GitView, dir: string): GitView => ({
  ...view,
  rules: new IgnoreRules(() => readOptional(join(dir, '.gitignore')), view.prefix, view.rules),
});

export function enter(view: GitView, name: string): GitView {
  let excluded: boolean | undefined;
  return { ...view, prefix: `${view.prefix}${name}/`, excluded: () => (excluded ??= isIgnored(view, `${name}/`)) };
}

export const isIgnored = (view: GitView, name: string): boolean =>
  view.excluded() || (view.rules?.ignores(view.prefix, name) ?? false);

function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const folder = path.slice(0, end + 1);
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return folders;
}
