/** One character, escape, class or bracket of a regular expression, with its quantifier. */
const TOKEN =
  /(\\[pP]\{\w+\}|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|<\w+>|:))?|.)(?:([*+?])|\{(\d+)(?:,\d*)?\})?\??/gsy;
const CHARACTERS = [...'a1A_-./: @'];
const LONGEST = 200;

interface Group {
  text: string;
  /** Its first alternative is complete, or it only looks around. */
  closed: boolean;
}

/** A short text that is likely to match: the first alternative, and the fewest repeats. The caller must test it. */
export function sampleOf(pattern: string): string {
  let group: Group = { text: '', closed: false };
  const outer: Group[] = [];
  for (const [, atom = '', sign, count] of pattern.slice(0, 1000).matchAll(TOKEN)) {
    if (atom.startsWith('(')) {
      outer.push(group);
      group = { text: '', closed: /[=!]$/.test(atom) };
    } else if (atom === '|') group.closed = true;
    else {
      const text = atom === ')' ? group.text : characterFor(atom);
      if (atom === ')') group = outer.pop() ?? group;
      const times = Math.min(Number(count ?? (sign === '*' || sign === '?' ? 0 : 1)), LONGEST);
      if (!group.closed) group.text = (group.text + text.repeat(times)).slice(0, LONGEST);
    }
  }
  return group.text;
}

function characterFor(atom: string): string {
  if (/^(?:[$^]|\\[bB])$/.test(atom)) return '';
  if (/^\\\W$/.test(atom)) return atom.slice(1);
  if (atom.length === 1 && atom !== '.') return atom;
  const expression = new RegExp(atom, /^\\p/i.test(atom) ? 'u' : '');
  return [...CHARACTERS, ...atom.slice(1)].find((character) => expression.test(character)) ?? '';
}
