import type { Change, Inventory } from '@plugproof/core';
import { addedAndRemoved, type Compared, pairUp } from './pairs.ts';

type Entry = readonly [name: string, value: string];

export function compareInventories(old: Inventory | undefined, next: Inventory | undefined): Partial<Compared> {
  if (!old && !next) return {};
  if (!old || !next) {
    const reason = `the ${old ? 'new' : 'old'} release was not read as a package`;
    return { gaps: [{ what: 'changes in skills, hooks, install scripts and dependencies', reason }] };
  }
  const hooksOf = ({ hooks }: Inventory) =>
    hooks.map((hook): Entry => [hook.split(': ', 1)[0] ?? hook, hook.replace(/^.*?: /s, '')]);
  return {
    items: [
      ...addedAndRemoved('skill', pairUp(old.skills, next.skills, String), String),
      ...compareCommands('hook', hooksOf(old), hooksOf(next)),
      ...compareCommands('install-script', Object.entries(old.installScripts), Object.entries(next.installScripts)),
      ...compareEntries('dependency', Object.entries(old.dependencies), Object.entries(next.dependencies)),
    ],
  };
}

function compareEntries(subject: Change['subject'], before: readonly Entry[], after: readonly Entry[]): Change[] {
  const { both, removed, added } = pairUp(
    before,
    after,
    (entry) => JSON.stringify(entry),
    ([name]) => name,
  );
  return [
    ...added.map(([name, detail]) => ({ subject, name, kind: 'added', needs: 'patch', detail }) as const),
    ...removed.map(([name]) => ({ subject, name, kind: 'removed', needs: 'patch' }) as const),
    ...both
      .filter(([old, next]) => old[1] !== next[1])
      .map(
        ([[name, old], [, next]]) =>
          ({ subject, name, kind: 'changed', needs: 'patch', detail: `${old} → ${next}` }) as const,
      ),
  ];
}

/** These run on the user's machine unasked, so a new or different one is a risk. */
export const compareCommands = (
  subject: Change['subject'],
  before: readonly Entry[],
  after: readonly Entry[],
): Change[] =>
  compareEntries(subject, before, after).map((change) =>
    change.kind === 'removed' ? change : { ...change, needs: 'minor', risky: true },
  );
