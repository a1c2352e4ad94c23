import type { NotChecked } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import type { Hook, Target } from '@plugproof/manifest-schema';

/** For a target that was judged by its files alone. */
export function hookGaps({ hooks }: Target, reason: string): NotChecked[] {
  const commands = hooks.filter(({ type }) => type === 'command');
  const gaps: NotChecked[] =
    commands.length > 0 ? [{ code: 'hooks-not-run', what: count(commands, 'hook'), reason }] : [];
  return [...gaps, ...otherHookGaps(hooks)];
}

/** Only a command hook is code. The others ask a model, a tool or a URL, so no gate runs them. */
export function otherHookGaps(hooks: readonly Hook[]): NotChecked[] {
  const others = hooks.filter(({ type }) => type !== 'command');
  if (others.length === 0) return [];
  const types = [...new Set(others.map(({ type }) => type))].sort().join(' or ');
  return [{ code: 'not-run', what: count(others, `${types} hook`), reason: 'plugproof runs only command hooks' }];
}

/** Two hosts that read one file see the same hook. */
const count = (hooks: readonly Hook[], noun: string): string =>
  plural(new Set(hooks.map(({ at }) => `${at.file}#${at.pointer ?? at.offset}`)).size, noun);
