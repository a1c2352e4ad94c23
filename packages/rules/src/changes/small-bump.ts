import { defineRule } from '../rule.ts';

export const smallBump = defineRule({
  id: 'changes/small-bump',
  severity: 'warning',
  summary: 'The version says less than what changed',
  why: 'Users decide from the version whether to look again, and hosts cache a plugin by it.',
  fix: 'Raise the minor version for a new feature, and the patch version for anything else.',
  needs: ['changes'],
  *check({ changes: { from, to, needs, needsVersion, announced } }) {
    if (announced !== false || needs === 'major' || !from || !to) return;
    yield {
      message: `the changes since ${from} need a ${needs} bump, but the version is ${to}`,
      fix: needsVersion && `Release this as ${needsVersion}.`,
    };
  },
});
