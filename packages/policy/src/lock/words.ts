import { literalPattern, spell, type Word } from '@plugproof/core/internal';
import type { LockedPart, LockedWord } from './types.ts';

/** A word for the lock. `mounts` gives the lock's spelling of each mount's path, which then holds on another machine too. */
export function lockWord(word: Word, mounts: ReadonlyMap<string, string>): LockedWord {
  const paths = [...mounts.keys()].filter((path) => mounts.get(path) !== path).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(?<![\\w.~-])(${paths.map(literalPattern).join('|')})(?![\\w.~-])`);
  const parts = word.flatMap((part): LockedPart[] => {
    if (typeof part !== 'string' || paths.length === 0) return [part];
    const pieces = part.split(pattern);
    return pieces.flatMap((piece, at): LockedPart[] =>
      at % 2 ? [{ path: mounts.get(piece) ?? piece }] : piece ? [piece] : [],
    );
  });
  return parts.every((part) => typeof part === 'string') ? parts.join('') : parts;
}

/** `locate` turns the lock's spelling of a path into this machine's. */
export const unlockWord = (word: LockedWord, locate: (path: string) => string): Word =>
  typeof word === 'string'
    ? [word]
    : word.map((part) => (typeof part === 'object' && 'path' in part ? locate(part.path) : part));

/** As a person would read it, with a variable as `<env:NAME>`. */
export const spellLocked = (word: LockedWord): string => spell(unlockWord(word, (path) => path));
