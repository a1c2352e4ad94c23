import { plural } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { changedCode } from './compare/code.ts';

export const versionReused = defineRule({
  id: 'changes/version-reused',
  severity: 'error',
  summary: 'Other code has a version that is already released',
  why: 'A registry refuses a version twice and a host updates a plugin only when its version changes, so users never get this code. It is a warning when `diff` cannot tell that the old side was released.',
  fix: 'Give this release a version of its own.',
  needs: ['changes'],
  *check({ changes: { versioning, to, files, fromReleased, needsVersion } }) {
    if (versioning !== 'reused') return;
    const paths = files ? changedCode(files) : [];
    const differs = files ? plural(paths.length, 'file differs', 'files differ') : 'what it offers differs';
    yield {
      message: fromReleased
        ? `${to} is already released, with other code: ${differs}`
        : `both sides are ${to}, with other code: ${differs}`,
      severity: fromReleased ? 'error' : 'warning',
      detail: paths.length > 5 ? [...paths.slice(0, 4), `and ${paths.length - 4} more`] : paths,
      fix:
        needsVersion &&
        `Release this as ${needsVersion}.${files ? ' If only the build differs, as by a commit id in it, waive this finding.' : ''}`,
      key: to,
    };
  },
});
