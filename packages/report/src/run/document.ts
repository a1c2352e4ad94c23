import type { Block, ReportDocument } from '../document/model.ts';
import type { Tone } from '../summary/tone.ts';
import { linesOf, type RunWords, type StepWords } from './words.ts';

const say = (text: string, tone?: Tone): Block => ({ kind: 'text', text, tone });
const muted = (text: string) => say(text, 'muted');
const section = (text: string, blocks: readonly Block[]): Block[] =>
  blocks.length > 0 ? [{ kind: 'heading', level: 2, text }, ...blocks] : [];

const step = ({ id, lead, text, expectations }: StepWords, mark = ''): Block[] => [
  { kind: 'heading', level: 3, text: id },
  say(lead + mark),
  { kind: 'code', lines: linesOf(text) },
  ...expectations.map(({ text, tone }) => say(`${tone === 'good' ? 'Met' : 'Not met'}: ${text}`, tone)),
];

/** A run for print, where sources are numbered and nothing links to them. */
export function runDocument(run: RunWords): ReportDocument {
  const { title, verdict, narrative } = run;
  const told = narrative ? [muted(narrative.label), ...narrative.paragraphs.map((text) => say(text))] : [];
  const results = run.results.flatMap((result, index) => step(result, `: [${index + 1}]`));
  const gaps = run.gaps.flatMap((gap) => step(gap));
  const sources = run.results.map(({ source }, index) => muted(`[${index + 1}] ${source}`));
  const blocks: Block[] = [
    { kind: 'heading', level: 1, text: title },
    { kind: 'verdict', verdict, text: run.summary },
    ...run.alerts.map((text): Block => ({ kind: 'alert', text })),
    ...run.introduction.map((text) => say(text)),
    ...section('Narrative', told),
    ...section('Results', results),
    ...section('Gaps', gaps),
    ...section('Notes', run.notes.map(muted)),
    ...section('Sources', sources),
  ];
  return { title, blocks };
}
