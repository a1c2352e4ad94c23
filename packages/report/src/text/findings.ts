import type { Finding, Report } from '@plugproof/core';
import { patchTone } from '../summary/changes.ts';
import {
  blocks,
  causeGroups,
  cells,
  excerptOf,
  findingGroups,
  fixOf,
  isChangeNote,
  placeOf,
} from '../summary/finding.ts';
import { phrase, type Row, SEVERITY_TONES, type Tone } from '../summary/tone.ts';
import { joined, someOf } from '../summary/words.ts';
import type { TextLayout } from './terminal.ts';

const MOST_DIFFS = 4;
const MOST_DIFF_LINES = 24;

const isDiff = ({ rule }: Finding): boolean => rule === 'changes/script';

/** A paragraph for each cause: its first finding in full, and the repeats a line each. */
export function findingParagraphs(report: Report, out: TextLayout): string[][] {
  const shown = report.findings.filter((finding) => out.verbose || finding.severity !== 'note');
  return causeGroups(shown).flatMap(([first, ...rest]) => {
    if (out.verbose) return [first, ...rest].map((finding) => whole(finding, report, out));
    // What a server said is the cause itself, so it is never folded away.
    const apart = rest.filter(
      (finding, index) =>
        finding.detail?.length && (blocks(finding, report) || (isDiff(finding) && index < MOST_DIFFS)),
    );
    const repeats = rest.filter((finding) => !apart.includes(finding));
    return [
      [...whole(first, report, out), ...repeatLines(first, repeats, report, out)],
      ...apart.map((finding) => whole(finding, report, out)),
    ];
  });
}

function whole(finding: Finding, report: Report, out: TextLayout): string[] {
  const { severity, rule, message } = finding;
  const place = placeOf(finding, report);
  const fix = fixOf(finding, report);
  return [
    `${out.paint(severity, SEVERITY_TONES[severity], 'bold')} ${out.paint(rule, 'muted')}`,
    ...out.hang('  ', 2, message, 'bold'),
    ...(place ? out.hang(`  ${out.paint('at', 'muted')} `, 5, place) : []),
    ...sourceLines(finding, out),
    ...detailLines(finding, out),
    ...(fix ? out.hang(`  ${out.paint('fix:', 'good')} `, 7, fix) : []),
    ...(out.verbose ? [`  ${out.paint(`fingerprint: ${finding.fingerprint}`, 'muted')}`] : []),
  ];
}

function detailLines(finding: Finding, out: TextLayout): string[] {
  const { detail = [] } = finding;
  const quote = (line: string, tone?: Tone) => out.hang(`  ${out.paint('│', 'muted')} `, 4, line, tone);
  if (!isDiff(finding)) return detail.flatMap((line) => quote(line));
  const shown = out.verbose ? detail : detail.slice(0, MOST_DIFF_LINES);
  const more = `and ${detail.length - shown.length} more lines (--verbose shows them)`;
  return [
    ...shown.flatMap((line) => quote(line, patchTone(line))),
    ...(shown.length < detail.length ? quote(more, 'muted') : []),
  ];
}

function sourceLines(finding: Finding, out: TextLayout): string[] {
  const number = String(finding.line ?? '');
  const excerpt = excerptOf(finding, out.columns - number.length - 5);
  if (!excerpt) return [];
  const { before, marked, after } = excerpt;
  const gutter = (text: string) => `  ${out.paint(`${text.padStart(number.length)} │`, 'muted')} `;
  const marker = ' '.repeat(cells(before)) + out.paint('^'.repeat(cells(marked)), SEVERITY_TONES[finding.severity]);
  return [gutter(number) + out.paint(before + marked + after), ...(marked ? [gutter('') + marker] : [])];
}

function repeatLines(first: Finding, repeats: readonly Finding[], report: Report, out: TextLayout): string[] {
  const most = blocks(first, report) ? 20 : 3;
  const listed = repeats.length > most + 1 ? repeats.slice(0, most) : repeats;
  const oneServer = repeats.every(({ server }) => server === first.server);
  const lines = listed.flatMap((finding) => {
    const server = oneServer ? undefined : finding.server;
    const hosts = String(finding.hosts) === String(first.hosts) ? undefined : finding.hosts;
    const text = joined(
      [placeOf({ ...finding, server, hosts }, report), finding.message !== first.message && finding.message],
      '  ',
    );
    return out.hang(`  ${out.paint('also', 'muted')} `, 7, text || finding.message);
  });
  const hidden = repeats.length - listed.length;
  return hidden > 0 ? [...lines, `  ${out.paint(`and ${hidden} more (--verbose shows them)`, 'muted')}`] : lines;
}

/** Notes by rule, for when they are not shown whole. */
export function noteRows(report: Report): Row[] {
  const groups = findingGroups(
    report.findings.filter((finding) => finding.severity === 'note' && !isChangeNote(finding)),
  );
  const names = groups
    .toSorted((a, b) => b.length - a.length)
    .map((group) => `${group[0].rule}${group.length > 1 ? ` ×${group.length}` : ''}`);
  return names.length > 0 ? [{ label: 'Notes', lines: [phrase(`${someOf(names, 5)} (see --verbose)`, 'muted')] }] : [];
}
