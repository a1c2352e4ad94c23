import { isSecretName, PLACES, variableRef } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import type { Placed } from '../install/local-paths.ts';

/** A shorter value is likely to be an everyday word or number too. */
const [MIN_KEY_LENGTH, MIN_VALUE_LENGTH] = [4, 8];

export interface Particulars {
  readonly installed?: Placed;
  readonly home?: string;
  /** The lock's spelling of each mount, by its path. */
  readonly mounts: ReadonlyMap<string, string>;
  readonly secrets: Readonly<Record<string, string>>;
}

/**
 * Makes a function that takes this machine's folders and the secrets out of a definition, so that one lock fits every
 * launch. Only those very texts are replaced: a pattern would be a place in which to change a definition unseen.
 */
export function neutraliser({ installed, home, mounts, secrets }: Particulars): (text: string) => string {
  const names = new Map(mounts);
  for (const mount of installed?.parts.flatMap((part) => part.mounts) ?? []) names.set(mount, '<install>');
  if (home) names.set(home, PLACES.home);
  for (const [name, value] of Object.entries(secrets))
    if (value.length >= (isSecretName(name) ? MIN_KEY_LENGTH : MIN_VALUE_LENGTH))
      for (const form of [value, encodeURIComponent(value)]) names.set(form, variableRef(name));
  if (names.size === 0) return (text) => text;
  const texts = [...names.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(texts.map(literalPattern).join('|'), 'g');
  return (text) => text.replace(pattern, (found) => names.get(found) ?? found);
}
