import type { Finding, Report } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { causeGroups, fixOf, isChangeNote, placeOf, quotedLines } from '../summary/finding.ts';
import { reportTitle } from '../summary/target.ts';
import { phrase, SEVERITY_TONES } from '../summary/tone.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import type { Block, ReportDocument } from './model.ts';
import { targetBlocks } from './targets.ts';

/** The verdict and its limits come first, so a document that has to be cut short loses only detail. */
export function reportDocument(report: Report, verbose: boolean): ReportDocument {
  const title = reportTitle(report);
  const groups = causeGroups(report.findings.filter((finding) => verbose || !isChangeNote(finding)));
  const notes = groups.filter(([{ severity }]) => severity === 'note');
  const grave = groups.filter(([{ severity }]) => severity !== 'note');
  const blocksOf = (list: typeof groups) => list.flatMap((group) => groupBlocks(group, report, verbose));
  const blocks: Block[] = [
    { kind: 'heading', level: 1, text: `plugproof ${report.command}: ${title}` },
    { kind: 'verdict', verdict: report.verdict, text: verdictSummary(report) },
    ...sandboxWarnings(report).map((text) => ({ kind: 'alert', text }) as const),
    { kind: 'rows', rows: closingRows(report, verbose ? Infinity : 3) },
  ];
  if (groups.length > 0) blocks.push({ kind: 'heading', level: 2, text: 'Findings' }, ...blocksOf(grave));
  if (notes.length > 0)
    blocks.push({ kind: 'fold', title: plural(notes.flat().length, 'note'), blocks: blocksOf(notes) });
  return { title, blocks: [...blocks, ...targetBlocks(report, verbose)] };
}

function groupBlocks([first, ...rest]: [Finding, ...Finding[]], report: Report, verbose: boolean): Block[] {
  const { severity, rule } = first;
  const count = rest.length > 0 ? ` ×${rest.length + 1}` : '';
  const listed = verbose ? rest : rest.slice(0, severity === 'error' ? 50 : 10);
  const whole = [first, ...listed.filter((finding) => finding.detail?.length)];
  const rows = listed
    .filter((finding) => !whole.includes(finding))
    .map((finding) => [phrase(placeOf(finding, report)), phrase(finding.message)]);
  const hidden = rest.length - listed.length;
  return [
    { kind: 'heading', level: 3, text: `${severity}: ${rule}${count}`, tone: SEVERITY_TONES[severity] },
    ...whole.flatMap((finding) => findingBlocks(finding, report)),
    { kind: 'table', head: ['Also at', 'Finding'], rows },
    { kind: 'text', text: hidden > 0 ? `And ${hidden} more (--verbose shows them).` : '', tone: 'muted' },
  ];
}

function findingBlocks(finding: Finding, report: Report): Block[] {
  const [place, fix] = [placeOf(finding, report), fixOf(finding, report)];
  return [
    { kind: 'text', text: finding.message },
    { kind: 'code', lines: [...(place ? [place] : []), ...quotedLines(finding, 92).map((line) => `  ${line}`)] },
    { kind: 'text', text: fix ? `Fix: ${fix}` : '' },
  ];
}
