import { type Part, spell, type Word } from '@plugproof/core/internal';

/**
 * The launcher's parser reads spelt arguments, and gives back those that it passes on to the package. This finds the
 * words that they were spelt from. They keep their order, so each is the last match before the next one's.
 */
export function launcherWords(passedOn: readonly string[], words: readonly Word[]): Word[] {
  // `cmd /c "npx NAME ARGS"` holds several arguments in one word.
  const candidates = words.flatMap((word) => (passedOn.includes(spell(word)) ? [word] : splitAtSpaces(word)));
  return passedOn
    .toReversed()
    .map((text) => {
      const index = candidates.findLastIndex((word) => spell(word) === text);
      return (index >= 0 && candidates.splice(index)[0]) || [text];
    })
    .reverse();
}

function splitAtSpaces(word: Word): Word[] {
  const words: Part[][] = [[]];
  for (const part of word) {
    const [first = '', ...others] = typeof part === 'string' ? part.split(/\s+/) : [part];
    words.at(-1)?.push(first);
    words.push(...others.map((text) => [text]));
  }
  return words;
}
