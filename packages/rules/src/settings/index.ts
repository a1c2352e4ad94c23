import { defineRule, type Rule } from '../rule.ts';
import { denied } from './denied.ts';
import { notLocked } from './not-locked.ts';

const expiredWaiver = defineRule({
  id: 'manifest/expired-waiver',
  severity: 'warning',
  needs: ['waivers'],
  summary: 'A waiver in the configuration has expired',
  why: 'An expired waiver excuses nothing, so the finding that it covered counts again.',
  fix: 'Mend the finding and remove the waiver, or give it a later "expires".',
  check: ({ waivers }) =>
    waivers
      .filter(({ expired }) => expired)
      .map(({ at, subject, expired }) => ({
        at,
        key: subject,
        message: `the waiver for ${subject} expired on ${expired}`,
      })),
});

const unusedWaiver = defineRule({
  id: 'manifest/unused-waiver',
  severity: 'warning',
  needs: ['waivers'],
  summary: 'A waiver in the configuration matches no finding',
  why: 'A waiver that is left behind would hide the fault if it came back. It is only a note when the run covered a part of the project.',
  fix: 'Remove the waiver.',
  check: ({ waivers }) =>
    waivers
      .filter(({ expired }) => !expired)
      .map(({ at, subject, sure }) => ({
        at,
        key: `${at.pointer}${subject}`,
        severity: sure ? 'warning' : 'note',
        message: `the waiver for ${subject} matches no finding`,
      })),
});

const lowTrust = defineRule({
  id: 'security/low-trust',
  severity: 'error',
  needs: ['trust'],
  summary: 'The trust score is below the minimum',
  why: '--min-trust, or "minTrust" in the configuration, makes the score a gate.',
  fix: 'Mend or waive the findings that cost the points.',
  *check({ trust: { score, minimum } }) {
    if (score < minimum) yield { message: `the trust score is ${score}; at least ${minimum} is required` };
  },
});

/** Rules about the user's own settings. */
export const settingsRules: readonly Rule[] = [expiredWaiver, unusedWaiver, lowTrust, denied, notLocked];
