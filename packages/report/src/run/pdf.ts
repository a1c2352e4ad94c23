import type { RunReport } from '@plugproof/core';
import type { Block } from '../document/model.ts';
import { renderPdf } from '../pdf/index.ts';
import type { Tone } from '../summary/tone.ts';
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

const say = (text: string, tone?: Tone): Block => ({ kind: 'text', text, tone });
const section = (text: string, blocks: readonly Block[]): Block[] =>
  blocks.length > 0 ? [{ kind: 'heading', level: 2, text }, ...blocks] : [];

export function runPdf(run: RunReport): Promise<Uint8Array> {
  const { title, verdict, claims, gaps, narrative } = run;
  const step = (id: string, lead: string, text: string): Block[] => [
    { kind: 'heading', level: 3, text: id },
    say(lead),
    { kind: 'code', lines: linesOf(text) },
    ...expectationLines(run, id).map(({ text, tone }) => say(`${tone === 'good' ? 'Met' : 'Not met'}: ${text}`, tone)),
  ];
  const blocks: Block[] = [
    { kind: 'heading', level: 1, text: title },
    { kind: 'verdict', verdict, text: runSummary(run) },
    ...alerts(run).map((text): Block => ({ kind: 'alert', text })),
    ...introduction(run).map((text) => say(text)),
    ...section(
      'Narrative',
      narrative ? [say(narrativeLabel(run), 'muted'), ...paragraphsOf(narrative).map((text) => say(text))] : [],
    ),
    ...section(
      'Results',
      claims.flatMap((claim, index) => step(claim.id, `${claimLead(claim)}: [${index + 1}]`, claim.text)),
    ),
    ...section(
      'Gaps',
      gaps.flatMap((gap) => step(gap.id, gapLead(gap), gap.reason)),
    ),
    ...section(
      'Notes',
      closingNotes(run).map((note) => say(note, 'muted')),
    ),
    ...section(
      'Sources',
      claims.map((claim, index) => say(`[${index + 1}] ${source(claim)}`, 'muted')),
    ),
  ];
  return renderPdf({ title, blocks });
}
