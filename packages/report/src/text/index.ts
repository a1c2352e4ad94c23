import type { Report } from '@plugproof/core';
import { defuseCommands } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { closingRows, sandboxWarnings, verdictSummary, verdictWord } from '../summary/verdict.ts';
import { findingParagraphs, noteRows } from './findings.ts';
import { targetParagraphs } from './targets.ts';
import { terminal } from './terminal.ts';

export function renderText(report: Report, options: RenderOptions): string {
  const out = terminal(options);
  const verdict = verdictWord(report);
  const closing = [...(out.verbose ? [] : noteRows(report)), ...closingRows(report, out.verbose ? Infinity : 3)];
  const paragraphs = [
    ...targetParagraphs(report, out),
    ...findingParagraphs(report, out),
    out.rows(closing, 0),
    [
      ...sandboxWarnings(report).flatMap((warning) => out.hang('', 0, warning, 'bad')),
      `${out.paint(verdict.text, verdict.tone, 'bold')}  ${out.paint(verdictSummary(report))}`,
    ],
  ];
  const text = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return defuseCommands(`${text.join('\n\n')}\n`);
}
