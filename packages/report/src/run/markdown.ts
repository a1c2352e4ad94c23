import { escapeMarkdown as escaped, markdownBlock } from '../escape.ts';
import { MARKS } from '../summary/tone.ts';
import { linesOf, type RunWords, type StepWords } from './words.ts';

const section = (title: string, parts: readonly string[]) => (parts.length > 0 ? [`## ${title}`, ...parts] : []);

/** A result's one footnote reference is on its lead line, since inside the fenced result it would be text. */
const step = ({ id, lead, text, expectations }: StepWords, mark = '') => [
  `### ${escaped(id)}`,
  escaped(lead) + mark,
  markdownBlock(linesOf(text)),
  expectations.map(({ text, tone }) => `- ${MARKS[tone]} ${escaped(text)}`).join('\n'),
];

export function runMarkdown(run: RunWords): string {
  const { narrative } = run;
  const quoted = (paragraphs: readonly string[]) => paragraphs.map((text) => `> ${escaped(text)}`).join('\n>\n');
  const results = run.results.flatMap((result) => step(result, `:[^${result.id}]`));
  const gaps = run.gaps.flatMap((gap) => step(gap));
  const parts = [
    `# ${escaped(run.title)}`,
    `**${run.verdict.toUpperCase()}** · ${run.summary}`,
    ...run.alerts.map((alert) => `**${escaped(alert)}**`),
    ...run.introduction.map(escaped),
    ...section('Narrative', narrative ? [`*${escaped(narrative.label)}*`, quoted(narrative.paragraphs)] : []),
    ...section('Results', results),
    ...section('Gaps', gaps),
    ...section('Notes', run.notes.map(escaped)),
    ...run.results.map(({ id, source }) => `[^${id}]: ${escaped(source)}`),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
