// Just enough of PEP 440 to pick a source archive. uv chooses every other version.

const VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[._-]?(a|b|c|rc)[._-]?(\d*))?(?:[._-]?post(\d*))?(?:[._-]?dev(\d*))?$/i;
const RELEASE_PARTS = 6;

/** Numbers that sort as the versions do. Undefined for what is no public version. */
function sortKey(version: string): number[] | undefined {
  const [, epoch = 0, release, phase, pre = 0, post, dev] = VERSION.exec(version) ?? [];
  if (release === undefined) return undefined;
  const parts = Array.from({ length: RELEASE_PARTS }, (_, index) => release.split('.')[index] ?? 0);
  const isEarliest = dev !== undefined && post === undefined;
  const stage = phase ? 'ab'.indexOf(phase.toLowerCase()) + 1 || 3 : isEarliest ? 0 : 4;
  return [epoch, ...parts, stage, pre, post ?? -1, dev ?? Number.MAX_SAFE_INTEGER].map(Number);
}

function compare(a: string, b: string): number {
  const [left = [], right = []] = [sortKey(a), sortKey(b)];
  return left.map((part, index) => part - (right[index] ?? 0)).find(Boolean) ?? 0;
}

function fits(version: string, clause: string): boolean {
  const [, operator = '', bound = ''] = /^([<>=!~]*)(.*)$/.exec(clause) ?? [];
  const startsWith = (prefix: string) => `${version}.0.0.`.startsWith(prefix);
  const order = compare(version, bound);
  const isEqual = bound.endsWith('*') ? startsWith(bound.slice(0, -1)) : order === 0;
  if (operator === '~=') return order >= 0 && startsWith(bound.replace(/[^.]+$/, ''));
  if (operator === '!=') return !isEqual;
  return (
    (operator.includes('=') && isEqual) || (operator[0] === '<' && order < 0) || (operator[0] === '>' && order > 0)
  );
}

export const isPreRelease = (version: string): boolean => /\d[._-]?(?:a|b|c|rc|dev)/i.test(version);

/** The newest version that fits any of the specifiers. A pre-release is taken only if nothing else fits. */
export function newestOf(versions: readonly string[], specifiers: readonly string[]): string | undefined {
  const clauses = specifiers.map((specifier) => specifier.split(',').filter(Boolean));
  const fitting = versions
    .filter((version) => sortKey(version) && clauses.some((all) => all.every((clause) => fits(version, clause))))
    .sort(compare);
  return fitting.findLast((version) => !isPreRelease(version)) ?? fitting.at(-1);
}
