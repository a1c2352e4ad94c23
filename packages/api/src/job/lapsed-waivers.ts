import { posix } from 'node:path';
import { memorySnapshot } from '@plugproof/artifact';
import type { Finding, RuleInfo } from '@plugproof/core';
import { applyRules, type LapsedWaiver, staticRules } from '@plugproof/rules';
import type { Job } from './job.ts';

/** Findings on the configuration itself. A waiver is called unused only if the rule that it names had its turn. */
export function lapsedWaivers(
  { config, sieve, options }: Job,
  rules: readonly RuleInfo[],
  ranServers: boolean,
): Finding[] {
  const { file, name, bytes, value } = config;
  if (!file || !bytes || !value.waivers?.length) return [];
  const { expired, unused } = sieve.lapsed();
  const waivers = value.waivers.flatMap(({ rule, fingerprint, expires }, index): LapsedWaiver[] => {
    const at = { file: name, pointer: `/waivers/${index}` };
    const subject = rule ?? fingerprint ?? '';
    if (expired.includes(index)) return [{ at, subject, expired: expires }];
    if (!unused.includes(index) || (rule !== undefined && !rules.some(({ id }) => id === rule))) return [];
    // A bare fingerprint may be a running server's, and a typed target may be one of many.
    const sure =
      (rule !== undefined || ranServers) && !options.targets?.some((target) => target !== '.') && !options.command;
    return [{ at, subject, sure }];
  });
  return applyRules(
    staticRules,
    { waivers },
    { path: file, folder: posix.dirname(file), files: memorySnapshot({ [name]: bytes }) },
  );
}
