import type { TargetReport } from '@plugproof/core';
import { areaPhrase, isClean, isHindered, supportPhrase, targetProblems } from './target.ts';
import { type Tone, VERDICT_TONES } from './tone.ts';
import { groupBy, hostName, joined } from './words.ts';

/** Targets that fared alike. */
export interface LikeTargets {
  readonly paths: readonly string[];
  readonly verdict: TargetReport['verdict'];
  readonly tone: Tone;
  readonly text: string;
}

/** The targets in which something stands out, folded, with those that a host does not load at all in the lead. */
export function likeTargets(targets: readonly TargetReport[]): LikeTargets[] {
  const unclean = targets.filter((target) => !isClean(target)).toSorted((a, b) => gravity(b) - gravity(a));
  return groupBy(unclean, (target) => `${target.verdict} ${kindOfTrouble(target)}`).map((group) => {
    const [first] = group;
    const { verdict } = first;
    return {
      paths: group.map(({ path }) => path),
      verdict,
      tone: verdict === 'pass' ? 'warn' : VERDICT_TONES[verdict],
      text: (group.length > 1 ? kindOfTrouble(first) : targetProblems(first)) || verdict,
    };
  });
}

function gravity({ verdict, compatibility }: TargetReport): number {
  if (verdict === 'pass') return 0;
  const hindered = compatibility.filter(isHindered);
  return hindered.some(({ status }) => status === 'does-not-load') ? 3 : hindered.length > 0 ? 2 : 1;
}

/** What stands out, without the counts. For a target that does not pass, its warnings are beside the point. */
function kindOfTrouble({ verdict, compatibility, areas }: TargetReport): string {
  if (verdict === 'pass') return 'passed with warnings';
  const hosts = groupBy(compatibility.filter(isHindered), ({ status }) => status).map(
    (group) => `${supportPhrase(group[0]).text} in ${group.map(({ host }) => hostName(host)).join(', ')}`,
  );
  const faults = areas
    .filter(({ area, status }) => area !== 'compatibility' && (status === 'fail' || status === 'incomplete'))
    .map((area) => `${area.area} ${area.status === 'fail' ? 'errors' : areaPhrase(area).text}`);
  return joined(hosts.length > 0 ? hosts : faults);
}
