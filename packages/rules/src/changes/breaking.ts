import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const breaking = defineRule({
  id: 'changes/breaking',
  severity: 'error',
  summary: 'A breaking change comes without a major version',
  why: 'Allow-lists, skills and saved calls name tools and arguments. They break while the server still shows as connected.',
  fix: 'Keep the old name or argument working, or release a major version.',
  needs: ['changes'],
  *check({ changes: { items, from, to, announced, needsVersion } }) {
    for (const change of items.filter(({ needs }) => needs === 'major')) {
      if (announced) {
        yield { ...hitOf(change, `, as ${to} announces`), severity: 'note', fix: 'Say so in the release notes.' };
      } else if (announced === undefined) {
        const hit = hitOf(change, `, which a version such as ${to} cannot announce`);
        yield {
          ...hit,
          severity: 'warning',
          fix: 'Keep the old name or argument working, or say so in the release notes.',
        };
      } else {
        const fix = needsVersion && `Keep the old form working, or release this as ${needsVersion}.`;
        yield {
          ...hitOf(change, from && to ? `, but ${from} → ${to} is no major bump` : ', and no version says so'),
          fix,
        };
      }
    }
  },
});
