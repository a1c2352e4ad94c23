import { printable, type Verdict } from '@plugproof/core';
import { defuseCommands } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { type Row, type Tone, VERDICT_TONES } from '../summary/tone.ts';

const CODES = { good: 32, warn: 33, bad: 31, muted: 2, plain: 0, bold: 1 } as const;
const LABEL_WIDTH = 13;

export interface TextLayout {
  readonly verbose: boolean;
  /** The columns that tables are laid out in. */
  readonly columns: number;
  /** The only way that text reaches the output, so all of it is made printable. */
  paint(text: string, ...styles: readonly (Tone | 'bold')[]): string;
  /** Text after a painted `lead` that is `indent` columns wide, wrapped under itself. */
  hang(lead: string, indent: number, text: string, style?: Tone | 'bold'): string[];
  rows(rows: readonly Row[], indent: number): string[];
}

export function terminal({ color = false, width, verbose = false }: RenderOptions): TextLayout {
  const paint: TextLayout['paint'] = (text, ...styles) => {
    const codes = color && text ? styles.map((style) => CODES[style]).filter(Boolean) : [];
    return codes.length > 0 ? `\x1b[${codes.join(';')}m${printable(text)}\x1b[0m` : printable(text);
  };
  const hang: TextLayout['hang'] = (lead, indent, text, style = 'plain') =>
    wrap(printable(text), width ? Math.max(24, width - indent) : Infinity).map(
      (line, index) => (index === 0 ? lead : ' '.repeat(indent)) + paint(line, style),
    );
  const rows: TextLayout['rows'] = (list, indent) =>
    list.flatMap(({ label, lines }) =>
      lines.flatMap(({ text, tone }, index) => {
        const lead = ' '.repeat(indent) + (index === 0 ? label : '').padEnd(LABEL_WIDTH);
        return hang(index === 0 ? paint(lead, 'muted') : lead, indent + LABEL_WIDTH, text, tone);
      }),
    );
  return { verbose, columns: Math.max(40, Math.min(width || 100, 120)), paint, hang, rows };
}

export const verdictLine = (verdict: Verdict, summary: string, out: TextLayout): string =>
  `${out.paint(verdict.toUpperCase(), VERDICT_TONES[verdict], 'bold')}  ${out.paint(summary)}`;

export const joinParagraphs = (paragraphs: readonly (readonly string[])[]): string =>
  defuseCommands(`${paragraphs.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`);

/** Breaks at blanks only, so that a path or a digest can be copied whole. */
function wrap(text: string, room: number): string[] {
  if (text.length <= room) return [text];
  const margin = ' '.repeat(/^ +[-+] /.exec(text)?.[0].length ?? 0);
  const lines: string[] = [];
  let line = '';
  for (const word of text.split(/(?<=\S)(?= )/)) {
    if (line && line.length + word.length > room) {
      lines.push(line);
      line = margin + word.trimStart();
    } else line += word;
  }
  return [...lines, line];
}
