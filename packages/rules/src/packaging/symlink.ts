import { posix } from 'node:path';
import { andMore, firstFew } from '../more.ts';
import { defineRule } from '../rule.ts';
import { isAside, shippedFiles } from '../security/shipped.ts';
import { some } from './npm-package.ts';

export const symlink = defineRule({
  id: 'packaging/symlink',
  severity: 'warning',
  summary: 'A plugin depends on a symbolic link',
  why: 'Hosts differ, from version to version, in whether they copy a link, follow it or drop it, and a clone on Windows turns it into a text file.',
  fix: 'Put a copy in its place, or name the real path.',
  needs: ['target'],
  *check({ target }) {
    const links: string[] = [];
    const dangling: { path: string; linkTarget: string }[] = [];
    const reported = new Set(target.problems.flatMap(({ at, missing }) => [at.file, missing]));
    for (const { files, path, kind, linkTarget = '' } of shippedFiles(target)) {
      if (kind !== 'symlink' || isAside(path)) continue;
      // security/escaping-symlink reports a link that leads out of the package.
      const destination = linkTarget.startsWith('/') ? linkTarget : posix.join(posix.dirname(path), linkTarget);
      if (/^(?:\/|\.\.(?:\/|$))/.test(destination)) continue;
      if (files.resolve(path) === undefined) {
        if (!reported.has(path)) dangling.push({ path, linkTarget });
      } else if (!isForContributors(path)) links.push(path);
    }
    const [first, ...others] = dangling;
    if (first)
      yield {
        message: `${first.path} links to ${first.linkTarget}, which is not shipped or leads in a circle${andMore(others, 'link')}`,
        at: { file: first.path },
        detail: firstFew(others.map(({ path, linkTarget }) => `${path} links to ${linkTarget}`)),
        fix: 'Correct the link, or delete it.',
      };
    const [file] = links;
    if (file && !target.problems.some(({ kind, at }) => kind === 'not-shipped' && at.file === file))
      yield {
        message: `${some(links)} ${links.length > 1 ? 'are symbolic links' : 'is a symbolic link'}`,
        at: { file },
      };
  },
});

/** Such as CLAUDE.md for AGENTS.md, or the settings of a tool. No host loads these from a plugin. */
const isForContributors = (path: string): boolean =>
  /^(?!SKILL\.md)[^/]+\.md$|^docs\/|(?:^|\/)(?:README|LICENSE|CLAUDE|AGENTS)[^/]*$|^\.(?!mcp\.json|\w+-plugin)/.test(
    path,
  );
