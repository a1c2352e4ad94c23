import type { RunReport } from '@plugproof/core';
import { escapeMarkdown as escaped, markdownBlock } from '../escape.ts';
import { MARKS } from '../summary/tone.ts';
import {
  alerts,
  claimLead,
  closingNotes,
  expectationLines,
  gapLead,
  introduction,
  linesOf,
  narrativeLabel,
  paragraphsOf,
  runSummary,
  source,
} from './words.ts';

/** A claim's one footnote reference is on its lead line, since inside the fenced result it would be text. */
export function runMarkdown(run: RunReport): string {
  const section = (title: string, parts: readonly string[]) => (parts.length > 0 ? [`## ${title}`, ...parts] : []);
  const step = (id: string, lead: string, text: string) => [
    `### ${escaped(id)}`,
    lead,
    markdownBlock(linesOf(text)),
    expectationLines(run, id)
      .map(({ text, tone }) => `- ${MARKS[tone]} ${escaped(text)}`)
      .join('\n'),
  ];
  const narrative = paragraphsOf(run.narrative ?? '').map((text) => `> ${escaped(text)}`);
  const parts = [
    `# ${escaped(run.title)}`,
    `**${run.verdict.toUpperCase()}** · ${runSummary(run)}`,
    ...alerts(run).map((alert) => `**${escaped(alert)}**`),
    ...introduction(run).map(escaped),
    ...section('Narrative', run.narrative ? [`*${escaped(narrativeLabel(run))}*`, narrative.join('\n>\n')] : []),
    ...section(
      'Results',
      run.claims.flatMap((claim) => step(claim.id, `${escaped(claimLead(claim))}:[^${claim.id}]`, claim.text)),
    ),
    ...section(
      'Gaps',
      run.gaps.flatMap((gap) => step(gap.id, escaped(gapLead(gap)), gap.reason)),
    ),
    ...section('Notes', closingNotes(run).map(escaped)),
    ...run.claims.map((claim) => `[^${claim.id}]: ${escaped(source(claim))}`),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
