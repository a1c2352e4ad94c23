import { plural, type RunReport, truncate } from '@plugproof/core';
import { defuseCommands } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { MARKS, type Tone } from '../summary/tone.ts';
import { verdictWord } from '../summary/verdict.ts';
import { terminal } from '../text/terminal.ts';
import {
  alerts,
  closingNotes,
  expectationLines,
  gapLead,
  introduction,
  linesOf,
  narrativeLabel,
  paragraphsOf,
  runSummary,
  sandboxOf,
  source,
} from './words.ts';

const SHOWN_LINES = 12;
const SHOWN_COLUMNS = 300;

export function runText(run: RunReport, options: RenderOptions): string {
  const out = terminal(options);
  const heading = (tone: Tone, id: string, text: string) =>
    `${out.paint(MARKS[tone], tone)} ${out.paint(id, 'bold')}  ${out.paint(text, 'muted')}`;
  const quoted = (text: string) => {
    const lines = linesOf(text);
    const shown = out.verbose ? lines : lines.slice(0, SHOWN_LINES).map((line) => truncate(line, SHOWN_COLUMNS));
    const rest =
      lines.length > shown.length
        ? [`  ${out.paint(`… ${plural(lines.length - shown.length, 'more line')} (--verbose)`, 'muted')}`]
        : [];
    return [...shown.map((line) => `  ${out.paint('│', 'muted')} ${out.paint(line)}`), ...rest];
  };
  const judged = (id: string) =>
    expectationLines(run, id).flatMap(({ text, tone }) => out.hang(`  ${out.paint(MARKS[tone], tone)} `, 4, text));
  const verdict = verdictWord(run);
  const paragraphs = [
    [out.paint(run.title, 'bold'), ...introduction(run).flatMap((text) => out.hang('', 0, text))],
    ...run.claims.map((claim) => {
      const { id, provenance, text, isError } = claim;
      const unmet = expectationLines(run, id).some(({ tone }) => tone === 'bad');
      return [
        heading(
          unmet ? 'bad' : 'good',
          id,
          `${provenance.server}/${provenance.tool}${isError ? ' (an error)' : ''} · ${sandboxOf(provenance)}`,
        ),
        ...quoted(text),
        ...judged(id),
        ...(out.verbose ? out.hang('  ', 2, source(claim), 'muted') : []),
      ];
    }),
    ...run.gaps.map((gap) => [
      heading('warn', gap.id, `gap · ${gapLead(gap)}`),
      ...quoted(gap.reason),
      ...judged(gap.id),
    ]),
    run.narrative
      ? [
          ...out.hang('', 0, narrativeLabel(run), 'muted'),
          ...paragraphsOf(run.narrative).flatMap((text) => out.hang('  ', 2, text)),
        ]
      : [],
    closingNotes(run).flatMap((note) => out.hang('', 0, note, 'muted')),
    [
      ...alerts(run).map((alert) => out.paint(alert, 'bad')),
      `${out.paint(verdict.text, verdict.tone, 'bold')}  ${out.paint(runSummary(run))}`,
    ],
  ];
  return defuseCommands(`${paragraphs.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`);
}
