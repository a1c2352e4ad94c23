import { posix } from 'node:path';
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
    for (const { files, path, kind, linkTarget = '' } of shippedFiles(target)) {
      if (kind !== 'symlink' || isAside(path)) continue;
      // security/escaping-symlink reports a link that leads out of the package.
      const destination = linkTarget.startsWith('/') ? linkTarget : posix.join(posix.dirname(path), linkTarget);
      if (/^(?:\/|\.\.(?:\/|$))/.test(destination)) continue;
      if (files.resolve(path) === undefined) {
        if (target.problems.some(({ at, missing }) => at.file === path || missing === path)) continue;
        const message = `${path} links to ${linkTarget}, which is not shipped or leads in a circle`;
        yield { message, at: { file: path }, fix: 'Correct the link, or delete it.' };
      } else if (!isForContributors(path)) links.push(path);
    }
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
