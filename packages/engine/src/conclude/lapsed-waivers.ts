import { posix } from 'node:path';
import { memorySnapshot } from '@plugproof/artifact';
import { areaOf, type Finding, type RuleInfo } from '@plugproof/core';
import { lapsedWaivers } from '@plugproof/policy/internal';
import { applyRules, type LapsedWaiver, staticRules } from '@plugproof/rules';
import type { JudgingSettings } from '../settings.ts';

/** Findings on the configuration itself. A waiver is called unused only if the rule that it names was applied. */
export function lapsedWaiverFindings(
  waived: readonly Finding[],
  { rules, ranServers }: { readonly rules: readonly RuleInfo[]; readonly ranServers: boolean },
  { config, waivers: set, only, online, since, locked, wholeProject }: JudgingSettings,
): Finding[] {
  if (!config || set.waivers.length === 0) return [];
  const notAskedFor = [
    !online && 'dependencies/advisory',
    !since && 'metadata/version-not-bumped',
    !locked && 'security/not-locked',
  ];
  const wasApplied = (rule: string) =>
    !notAskedFor.includes(rule) && rules.some(({ id }) => id === rule && (!only || only.includes(areaOf(id))));
  const { expired, unused } = lapsedWaivers(set, waived);
  const waivers = set.waivers.flatMap(({ rule, fingerprint, expires }, index): LapsedWaiver[] => {
    const at = { file: config.name, pointer: `/waivers/${index}` };
    const subject = rule ?? fingerprint ?? '';
    if (expired.includes(index)) return [{ at, subject, expired: expires }];
    if (!unused.includes(index) || (rule !== undefined && !wasApplied(rule))) return [];
    // A bare fingerprint may be that of a finding about a running server.
    return [{ at, subject, sure: (rule !== undefined || ranServers) && wholeProject }];
  });
  const files = memorySnapshot({ [config.name]: config.bytes });
  return applyRules(staticRules, { waivers }, { path: config.file, folder: posix.dirname(config.file), files });
}
