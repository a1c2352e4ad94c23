import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { andMore, firstFew } from '../more.ts';
import { defineRule, type Hit } from '../rule.ts';
import { isAside, shippedFiles } from './shipped.ts';

export const escapingSymlink = defineRule({
  id: 'security/escaping-symlink',
  severity: 'error',
  summary: 'A symbolic link leads out of the package',
  why: "Once installed, it leads to nothing or to one of the user's own files. A link to another place in the same repository is a warning: some hosts copy what it points at, and others drop it.",
  fix: 'Put a copy of the file in its place.',
  needs: ['target'],
  *check({ target }) {
    const inRepository: Hit[] = [];
    for (const { files, path, kind, linkTarget } of shippedFiles(target)) {
      if (kind !== 'symlink' || isAside(path) || !leadsOut(files, path)) continue;
      const hit = { message: `${path} links to ${linkTarget}, outside the package`, at: { file: path } };
      const inTree = posix.join(target.dir, path);
      if (leadsOut(target.tree, inTree)) yield hit;
      // A link that names nothing is one fault, and a reader that needed the file has reported it.
      else if (target.tree.resolve(inTree) !== undefined || !target.problems.some(({ at }) => at.file === path))
        inRepository.push(hit);
    }
    const [first, ...others] = inRepository;
    const detail = firstFew(others.map(({ message }) => message));
    if (first) yield { ...first, message: first.message + andMore(others, 'link'), detail, severity: 'warning' };
  },
});

/** Follows links as the system would, since `..` after a link does not undo the name before it. */
function leadsOut(files: Snapshot, path: string): boolean {
  const pending = path.split('/');
  const here: string[] = [];
  for (let links = 0, name = pending.shift(); name !== undefined && links < 40; name = pending.shift()) {
    if (name === '..' && here.pop() === undefined) return true;
    if (name === '..' || name === '.' || name === '') continue;
    const link = files.entry([...here, name].join('/'))?.linkTarget;
    if (link === undefined) here.push(name);
    else if (/^(?:[/\\]|[a-z]:)/i.test(link)) return true;
    else {
      links++;
      pending.unshift(...link.split(/[/\\]/));
    }
  }
  return false;
}
