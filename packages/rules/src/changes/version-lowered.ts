import { defineRule } from '../rule.ts';

export const versionLowered = defineRule({
  id: 'changes/version-lowered',
  severity: 'error',
  summary: 'The version went down',
  why: 'Users of the higher version never get this release. Between two published releases it is a warning, since the comparison may just have been typed the other way round.',
  fix: 'Release a higher version. For a fix to an older line, compare with the last release of that line.',
  needs: ['changes'],
  *check({ changes: { versioning, from, to, reviewing } }) {
    if (versioning !== 'lowered') return;
    yield {
      message: `the version went down, from ${from} to ${to}${reviewing ? ', so these are the changes of a downgrade' : ''}`,
      severity: reviewing ? 'warning' : 'error',
      fix: reviewing ? 'To review the upgrade, name the older release first.' : undefined,
      key: `${from} ${to}`,
    };
  },
});
