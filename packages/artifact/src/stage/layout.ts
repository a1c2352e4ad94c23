import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { installedDependencies, isPackageName, objectAt, stringEntries } from '../ecosystems/npm/manifest.ts';
import { findWorkspace } from '../ecosystems/npm/workspace.ts';
import { ancestors, findRepository } from '../git/repository.ts';
import { isInside, realPath } from '../paths.ts';

const isInstalled = (path: string): boolean => /[/\\]node_modules(?:[/\\]|$)/.test(path);

/** The workspace or repository that a folder belongs to. A link in it is followed only if it stays inside this folder. */
export function projectOf(dir: string): string {
  const outer = [...ancestors(dir)].findLast((folder) => basename(folder) === 'node_modules');
  const start = outer ? dirname(outer) : dir;
  return findWorkspace(start)?.root ?? findRepository(start)?.root ?? start;
}

/** The nearest folder with a manifest. A package.json that only sets `type` for a build folder is passed over. */
export const packageOf = (dir: string): string | undefined =>
  [...ancestors(dir)].find((folder) => {
    const manifest = objectAt(join(folder, 'package.json'));
    return manifest?.name ?? manifest?.dependencies ?? existsSync(join(folder, 'pyproject.toml'));
  });

/** What Node can load from `dir`: each `node_modules` above it, and the packages of the project that are linked there. */
export function modulesOf(dir: string, project: string): string[] {
  const found = new Set<string>();
  const pending = new Set([dir]);
  for (const from of pending) {
    const stores = [...ancestors(from)]
      .map((folder) => join(folder, 'node_modules'))
      .filter((store) => {
        const real = realPath(store);
        return real === store || (real !== undefined && isInside(project, real));
      });
    for (const store of stores) found.add(store).add(realPath(store) ?? store);
    // An installed package has all its dependencies in those `node_modules` folders.
    if (isInstalled(from)) continue;
    const manifest = objectAt(join(packageOf(from) ?? from, 'package.json')) ?? {};
    const development = from === dir ? stringEntries(manifest.devDependencies) : [];
    for (const [name] of [...installedDependencies(manifest), ...development]) {
      const real = isPackageName(name) && stores.map((store) => realPath(join(store, name))).find(Boolean);
      if (!real || isInstalled(real) || !isInside(project, real) || !existsSync(join(real, 'package.json'))) continue;
      found.add(real);
      pending.add(real);
    }
  }
  return [...found];
}
