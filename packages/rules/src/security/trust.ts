import { areaOf, compareText, type Finding, type RuleId, type Trust } from '@plugproof/core';

const FIRST = { error: 30, warning: 8, note: 0 } as const;

/** Of what a server was seen to do, the warnings that are about trust and not about tidiness. */
const SUSPECT: readonly RuleId[] = [
  'behaviour/credential-read',
  'behaviour/host-settings-write',
  'behaviour/kills-processes',
  'behaviour/link-local',
  'behaviour/open-port',
  'behaviour/read-only-tool-wrote',
];

function bearsOnTrust({ rule, severity }: Pick<Finding, 'rule' | 'severity'>): boolean {
  // A failed clean-up is the sandbox's fault.
  if (severity === 'note' || rule === 'behaviour/cleanup-failed') return false;
  // The user's own policy says nothing of the target.
  if (rule === 'security/not-locked' || rule === 'security/denied') return false;
  const area = areaOf(rule);
  if (area === 'behaviour') return severity === 'error' || SUSPECT.includes(rule);
  return area === 'security' || area === 'dependencies';
}

/**
 * 100, less points for each rule that fired and bears on trust: 30 for an error, 8 for a warning.
 * Each repeat of a rule adds a quarter of its own points, up to twice the rule's first, so that one habit cannot drown
 * out everything else. Notes cost nothing.
 */
export function trustScore(findings: readonly Pick<Finding, 'rule' | 'severity'>[]): Trust {
  const byRule = new Map<RuleId, number[]>();
  for (const { rule, severity } of findings.filter(bearsOnTrust)) {
    const points = byRule.get(rule) ?? [];
    points.push(FIRST[severity]);
    byRule.set(rule, points);
  }
  const deductions = Array.from(byRule, ([rule, points]) => {
    const [worst = 0, ...repeats] = points.sort((a, b) => b - a);
    const extra = repeats.reduce((sum, one) => sum + one / 4, 0);
    return { rule, count: points.length, points: worst + Math.min(worst, Math.round(extra)) };
  }).sort((a, b) => b.points - a.points || compareText(a.rule, b.rule));
  const lost = deductions.reduce((sum, { points }) => sum + points, 0);
  return { score: Math.max(0, 100 - lost), deductions };
}
