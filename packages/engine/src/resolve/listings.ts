import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Context } from '../context.ts';
import { isWithin } from '../paths.ts';
import { type LoadedTargets, loadTargets } from './load.ts';

/** The files in a folder above a package that may state the package's version. */
const LISTINGS = [
  '.claude-plugin/marketplace.json',
  '.cursor-plugin/marketplace.json',
  '.agents/plugins/marketplace.json',
  'package-lock.json',
  'server.json',
];

/** The packages at or below a folder, read from the highest folder of the repository that lists their versions. */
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
  const targets = loaded.targets.filter(({ candidate }) => isWithin(folder, join(top, candidate.dir)));
  if (targets.length > 0) return { ...loaded, targets };
  // Seen from above, the folder is a test fixture or is ignored.
  await loaded.close();
  return open(folder);
}
