import type { Change, Changes } from '@plugproof/core';
import { defineRule, type Hit } from '../rule.ts';
import { hitOf, releaseAs } from './hit.ts';

export const breaking = defineRule({
  id: 'changes/breaking',
  severity: 'error',
  summary: 'A breaking change comes without a major version',
  why: 'Allow-lists, skills and saved calls name tools and arguments. They break while the server still shows as connected.',
  fix: 'Keep the old name or argument working, or release a major version.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.items.filter(({ needs }) => needs === 'major').map((change) => judge(change, changes)),
});

function judge(change: Change, changes: Changes): Hit {
  const { from, to, announced, versioning, changeset, needsVersion } = changes;
  const say = (ending: string, severity: Hit['severity'], fix?: string) => ({
    ...hitOf(change, ending),
    severity,
    fix,
  });
  if (versioning === 'remote' || versioning === 'same')
    return say('', 'error', 'Update the allow-lists, skills and saved calls that use it.');
  if (versioning === 'pending')
    return say(
      '',
      'note',
      `See that the release tool makes it a major release${needsVersion ? `, ${needsVersion}` : ''}.`,
    );
  // Where the version itself is an error, that finding is the one that fails.
  if (versioning)
    return say(
      '',
      versioning === 'reused' && !changes.fromReleased ? 'error' : 'warning',
      'Keep the old form working, or announce it with a major version.',
    );
  if (announced) return say(`, as ${to} announces`, 'note', 'Say so in the release notes.');
  if (announced === undefined) {
    const fix = 'Keep the old name or argument working, or say so in the release notes.';
    return say(`, which a version such as ${to} cannot announce`, 'warning', fix);
  }
  const fix = needsVersion && `Keep the old form working, or ${releaseAs(changes)}.`;
  if (changeset) return say(`, but the pending changeset makes ${from} only ${to}`, 'error', fix);
  return say(from && to ? `, but ${from} → ${to} is no major bump` : ', and no version says so', 'error', fix);
}
