import type { NotChecked } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { listOf } from '../behaviour/activity.ts';

const KINDS = [
  ['language-server', 'language server', 'the host starts such a server, and plugproof does not'],
  ['monitor', 'monitor', 'the host keeps such a command running, and plugproof does not start it'],
  ['remote-plugin', 'listed plugin', 'the code is kept elsewhere; --online fetches what is in git or on npm'],
] as const;

/** The code that a target has its users' hosts run, and that a gate does not. */
export function unrunGaps({ readings }: Target): NotChecked[] {
  const all = readings.flatMap(({ unrun = [] }) => unrun);
  return KINDS.flatMap(([kind, noun, reason]): NotChecked[] => {
    const names = [...new Set(all.filter((each) => each.kind === kind).map(({ name }) => name))];
    return names.length > 0
      ? [{ code: 'not-run', what: `${plural(names.length, noun)} (${listOf(names)})`, reason }]
      : [];
  });
}
