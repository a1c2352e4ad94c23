import { defineRule } from '../rule.ts';
import { releaseAs } from './hit.ts';

export const smallBump = defineRule({
  id: 'changes/small-bump',
  severity: 'warning',
  summary: 'The version says less than what changed',
  why: 'Users decide from the version whether to look again, and hosts cache a plugin by it.',
  fix: 'Raise the minor version for a new feature, and the patch version for anything else.',
  needs: ['changes'],
  *check({ changes }) {
    const { from, to, needs, needsVersion, announced, versioning, changeset } = changes;
    if (versioning === 'pending' && needs !== 'none')
      yield {
        message: `the changes since ${from} need a ${needs} bump${needsVersion ? `, to ${needsVersion}` : ''}`,
        severity: 'note',
        fix: 'Give the version that the release tool chose with --as-version, and it is held against the changes.',
      };
    if (announced !== false || needs === 'major' || !from || !to) return;
    yield {
      message: `the changes since ${from} need a ${needs} bump, but ${changeset ? 'the pending changeset gives' : 'the version is'} ${to}`,
      fix: needsVersion && `${releaseAs(changes).replace(/^./, (first) => first.toUpperCase())}.`,
    };
  },
});
