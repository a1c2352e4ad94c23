/** The part of a compiled ignore rule, a Minimatch, that we read. */
export interface Pattern {
  readonly pattern: string;
  readonly negate: boolean;
}

/** The rules of one folder, by the file that they come from. */
export type Rules = Record<string | symbol, readonly Pattern[] | null | undefined>;

/** What a path must contain to match: the pattern's longest run of plain characters, in lower case. */
function neededText({ pattern }: Pattern): string {
  // With alternatives, classes or escapes, a run of plain characters need not be in the path.
  if (/[{[(\\]|\.\./.test(pattern)) return '';
  const longest = (pattern.match(/[\w.-]+/g) ?? []).reduce((a, b) => (b.length > a.length ? b : a), '');
  return longest.length < 2 ? '' : longest.toLowerCase();
}

const needed = new WeakMap<readonly Pattern[], string[]>();

/**
 * Leaves out the rules that cannot match this path. npm tries some twenty default patterns on each file for
 * each folder above it, and that was most of the time it took to list a large package.
 */
export function rulesFor(all: Rules, path: string, asFolder = false): Rules {
  const folded = path.toLowerCase();
  const kept: Rules = {};
  for (const file of Reflect.ownKeys(all)) {
    const rules = all[file];
    if (!rules) continue;
    const texts = needed.get(rules) ?? rules.map(neededText);
    needed.set(rules, texts);
    // Of a folder, npm also asks whether a rule could bring back something below it.
    kept[file] = rules.filter(({ negate }, index) => (asFolder && negate) || folded.includes(texts[index] ?? ''));
  }
  return kept;
}
