import type { Report } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { phrase, type Row } from './tone.ts';
import { groupBy } from './words.ts';

/** The next step for a report as a whole, where there is one. */
export const adviceRows = (report: Report): Row[] => [
  { label: 'Next', lines: [fixable(report), ignorable(report)].flatMap((text) => (text ? phrase(text) : [])) },
];

function fixable({ findings, fixes }: Report): string | undefined {
  if (fixes)
    return fixes.written || fixes.files.length === 0 ? undefined : 'to make these changes, leave out --dry-run';
  const count = findings.filter(({ edits }) => edits?.length).length;
  return count > 0 ? `plugproof check --fix mends ${plural(count, 'finding')}; add --dry-run to see how` : undefined;
}

const FEW_FAILURES = 5;

/** A folder in which most of the failures lie, and in which most targets fail, is likely to hold copies or fixtures. */
function ignorable({ targets }: Report): string | undefined {
  const failing = targets.filter(({ verdict }) => verdict === 'fail').map(({ path }) => path);
  const foldersOf = (path: string) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
  const countIn = (folder: string) => targets.filter(({ path }) => path.startsWith(folder)).length;
  const [shared] = groupBy(failing.flatMap(foldersOf), String)
    .filter(({ length }) => length >= FEW_FAILURES && length > failing.length / 2)
    .filter((paths) => paths.length >= countIn(paths[0]) / 3 && countIn(paths[0]) < targets.length)
    .sort((a, b) => b.length - a.length || b[0].length - a[0].length);
  if (!shared) return undefined;
  const [folder] = shared;
  const share = `${shared.length} of the ${failing.length} targets that failed are in ${folder}`;
  return `${share}; if that does not ship, put "ignore": [${JSON.stringify(`${folder}**`)}] in plugproof.config.json`;
}
