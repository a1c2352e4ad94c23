import { truncate } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import type { RenderOptions } from '../options.ts';
import { MARKS, type Tone } from '../summary/tone.ts';
import { joinParagraphs, terminal, verdictLine } from '../text/terminal.ts';
import { linesOf, type RunWords, type StepWords } from './words.ts';

const SHOWN_LINES = 12;
const SHOWN_COLUMNS = 300;

export function runText(run: RunWords, options: RenderOptions): string {
  const { narrative } = run;
  const out = terminal(options);
  const quoted = (text: string) => {
    const lines = linesOf(text);
    const shown = out.verbose ? lines : lines.slice(0, SHOWN_LINES).map((line) => truncate(line, SHOWN_COLUMNS));
    const hidden = lines.length - shown.length;
    const rest = hidden > 0 ? [`  ${out.paint(`… ${plural(hidden, 'more line')} (--verbose)`, 'muted')}`] : [];
    return [...shown.map((line) => `  ${out.paint('│', 'muted')} ${out.paint(line)}`), ...rest];
  };
  const step = ({ id, text, expectations }: StepWords, tone: Tone, lead: string) => [
    `${out.paint(MARKS[tone], tone)} ${out.paint(id, 'bold')}  ${out.paint(lead, 'muted')}`,
    ...quoted(text),
    ...expectations.flatMap((line) => out.hang(`  ${out.paint(MARKS[line.tone], line.tone)} `, 4, line.text)),
  ];
  return joinParagraphs([
    [out.paint(run.title, 'bold'), ...run.introduction.flatMap((text) => out.hang('', 0, text))],
    ...run.results.map((result) => [
      ...step(result, result.expectations.some(({ tone }) => tone === 'bad') ? 'bad' : 'good', result.shortLead),
      ...(out.verbose ? out.hang('  ', 2, result.source, 'muted') : []),
    ]),
    ...run.gaps.map((gap) => step(gap, 'warn', `gap · ${gap.lead}`)),
    narrative
      ? [
          ...out.hang('', 0, narrative.label, 'muted'),
          ...narrative.paragraphs.flatMap((text) => out.hang('  ', 2, text)),
        ]
      : [],
    run.notes.flatMap((note) => out.hang('', 0, note, 'muted')),
    [...run.alerts.map((alert) => out.paint(alert, 'bad')), verdictLine(run.verdict, run.summary, out)],
  ]);
}
