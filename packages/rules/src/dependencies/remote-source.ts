import { defineRule } from '../rule.ts';
import { requirementsOf } from './requirements.ts';

export const remoteSource = defineRule({
  id: 'dependencies/remote-source',
  severity: 'warning',
  summary: 'A dependency comes from git or a URL',
  why: 'It can change without a new version, no advisory covers it, and it fails behind a registry mirror. Over plain http:// or git://, anyone on the way can replace it, which is an error.',
  fix: 'Depend on a published version, or bundle the code.',
  needs: ['target'],
  *check({ target }) {
    for (const { name, specifier, at, reach } of requirementsOf(target)) {
      if (reach !== 'remote') continue;
      const source = specifier.replace(/^@\s*/, '');
      if (source.startsWith('file:') || source.startsWith('{')) continue;
      const isGit = !/^https?:/i.test(source) || /\.git(?:[#@]|$)/.test(source);
      const pinned = /[#@][0-9a-f]{40}\b/.test(source);
      // npm reaches GitHub by a secure protocol, whatever is written.
      const plain =
        /^(?:git\+)?http:|^git:/i.test(source) &&
        !pinned &&
        !/\/\/(?:github\.com|localhost|127\.0\.0\.1)[:/]/.test(source);
      const from = isGit ? `git${pinned ? '' : ', pinned to no commit'}` : 'a URL';
      yield {
        message: `${name} comes from ${from}${plain ? ', without encryption' : ''}`,
        at,
        key: name,
        severity: plain ? 'error' : 'warning',
      };
    }
  },
});
