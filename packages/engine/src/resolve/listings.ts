import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Context } from '../context.ts';
import { isWithin } from '../paths.ts';
import { type LoadedTargets, loadTargets } from './load.ts';

/** The files in a folder above a package that may state the package's version, or tie it to another package. */
const LISTINGS = [
  '.claude-plugin/marketplace.json',
  '.cursor-plugin/marketplace.json',
  '.agents/plugins/marketplace.json',
  '.github/plugin/marketplace.json',
  '.changeset',
  '.release-please-manifest.json',
  '.github/.release-please-manifest.json',
  '.github/release-please-manifest.json',
  'package-lock.json',
  'plugproof.config.json',
  'pnpm-workspace.yaml',
  'uv.lock',
  'server.json',
];

/** A folder's packages and those around them, read from the highest folder of the repository that lists versions. */
export async function loadWithListings(folder: string, context: Context): Promise<LoadedTargets> {
  const ancestors = [folder];
  for (let here = folder; !existsSync(join(here, '.git')) && here !== dirname(here); ancestors.push(here))
    here = dirname(here);
  const inRepository = existsSync(join(ancestors.at(-1) ?? folder, '.git'));
  const top = ancestors.findLast(
    (here) => (inRepository || isWithin(context.cwd, here)) && LISTINGS.some((file) => existsSync(join(here, file))),
  );
  const open = (root: string) =>
    loadTargets(
      [relative(context.cwd, root) || '.'],
      { lenient: root !== folder, named: relative(root, folder).replaceAll(sep, '/') },
      context,
    );
  if (top === undefined || top === folder) return open(folder);
  const loaded = await open(top);
  if (loaded.targets.some(({ candidate }) => isWithin(folder, join(top, candidate.dir)))) return loaded;
  // Seen from above, the folder is a test fixture or is ignored.
  await loaded.close();
  return open(folder);
}
