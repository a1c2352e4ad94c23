import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { leafOf } from '../../snapshot/preview.ts';
import { type Folder, insert, TreeSnapshot } from '../../snapshot/tree.ts';
import type { Source } from '../../types.ts';
import { IgnoreRules } from './ignore-rules.ts';

/**
 * A bundle whose manifest is kept apart from its code: what `mcpb pack` takes from `root` once the files of `dir`,
 * its `.mcpbignore` among them, have been copied there. `root` starts at `dir`.
 */
export function bundleAt(source: Source, dir: string, root: string): Snapshot {
  const folder = posix.join(dir, root, '.').replace(/^\.\/?$|\/$/, '');
  if (posix.isAbsolute(root) || !source.tree.list(folder))
    throw usage(`the bundleRoot "${root}" of ${dir || '.'} is no folder inside ${source.label}`);
  const [own, code] = [source.bundled(dir), source.bundled(folder)];
  const ignoreFile = posix.join(dir, '.mcpbignore');
  const rules = new IgnoreRules(
    () => (source.tree.entry(ignoreFile) ? Buffer.from(source.tree.read(ignoreFile)).toString() : ''),
    '',
  );
  const isIgnored = (path: string) =>
    path.split('/').some((name, index, names) => {
      const above = names.slice(0, index).map((each) => `${each}/`);
      return rules.ignores(above.join(''), index < names.length - 1 ? `${name}/` : name);
    });
  const files: Folder = new Map();
  for (const entry of code.files) {
    if (!own.entry(entry.path) && !isIgnored(entry.path)) insert(files, entry.path, leafOf(code, entry));
  }
  for (const entry of own.files) insert(files, entry.path, leafOf(own, entry));
  return new TreeSnapshot(files, (path) => code.leftOut(path));
}
