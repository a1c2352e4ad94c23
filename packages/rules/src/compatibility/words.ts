import { truncate } from '@plugproof/core';

/** The first few of some names, for a message. */
export function someOf(names: readonly string[], shown = 3): string {
  const rest = names.length - shown;
  const first = names.slice(0, shown).map((name) => truncate(name, 80));
  return rest > 0 ? `${first.join(', ')} and ${rest} more` : first.join(', ');
}
