/** The part of a compiled ignore rule, a Minimatch, that we touch. */
export interface Pattern {
  readonly pattern: string;
  match(path: string, partial?: boolean): boolean;
}

/**
 * Lets a pattern refuse at once a path that lacks its longest run of plain characters. npm tries some twenty default
 * patterns on each file for each folder above it, and that was most of the time it took to list a large package.
 */
export function addShortcut(rule: Pattern): void {
  // With alternatives, classes or escapes, a run of plain characters need not be in the path.
  if (/[{[(\\]|\.\./.test(rule.pattern)) return;
  const longest = (rule.pattern.match(/[\w.-]+/g) ?? []).reduce((a, b) => (b.length > a.length ? b : a), '');
  if (longest.length < 2) return;
  const needed = new RegExp(longest.replaceAll('.', '\\.'), 'i');
  const match = rule.match.bind(rule);
  // A partial match asks whether something below the path could match.
  rule.match = (path, partial) => (partial === true || needed.test(path)) && match(path, partial);
}
