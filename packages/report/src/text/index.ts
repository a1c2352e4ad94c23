import type { Report } from '@plugproof/core';
import type { RenderOptions } from '../options.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import { findingParagraphs, noteRows } from './findings.ts';
import { targetParagraphs } from './targets.ts';
import { joinParagraphs, terminal, verdictLine } from './terminal.ts';

export function renderText(report: Report, options: RenderOptions): string {
  const out = terminal(options);
  const closing = [...(out.verbose ? [] : noteRows(report)), ...closingRows(report, out.verbose ? Infinity : 3)];
  return joinParagraphs([
    ...targetParagraphs(report, out),
    ...findingParagraphs(report, out),
    out.rows(closing, 0),
    [
      ...sandboxWarnings(report).flatMap((warning) => out.hang('', 0, warning, 'bad')),
      verdictLine(report.verdict, verdictSummary(report), out),
    ],
  ]);
}
