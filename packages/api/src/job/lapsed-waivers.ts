import { posix } from 'node:path';
import { memorySnapshot } from '@plugproof/artifact';
import { areaOf, type Finding, type RuleInfo } from '@plugproof/core';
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
  const asked = { 'dependencies/advisory': options.online, 'metadata/version-not-bumped': options.since };
  const hadTurn = (rule: string) =>
    rules.some(({ id }) => id === rule && (!options.only || options.only.includes(areaOf(id)))) &&
    !Object.entries(asked).some(([id, flag]) => id === rule && !flag);
  const { targets, command, installed, hosts } = options;
  const partial = targets?.some((target) => target !== '.') || command || installed || hosts;
  const { expired, unused } = sieve.lapsed();
  const waivers = value.waivers.flatMap(({ rule, fingerprint, expires }, index): LapsedWaiver[] => {
    const at = { file: name, pointer: `/waivers/${index}` };
    const subject = rule ?? fingerprint ?? '';
    if (expired.includes(index)) return [{ at, subject, expired: expires }];
    if (!unused.includes(index) || (rule !== undefined && !hadTurn(rule))) return [];
    // A bare fingerprint may be a running server's.
    const sure = (rule !== undefined || ranServers) && !partial;
    return [{ at, subject, sure }];
  });
  return applyRules(
    staticRules,
    { waivers },
    { path: file, folder: posix.dirname(file), files: memorySnapshot({ [name]: bytes }) },
  );
}
