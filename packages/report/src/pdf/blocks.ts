import type { Block } from '../document/model.ts';
import { type Phrase, VERDICT_TONES } from '../summary/tone.ts';
import { type Band, type Cell, type Face, type Sheet, WIDTH } from './sheet.ts';

const WASHES = { good: 0xe6f5ea, warn: 0xfdf3d8, bad: 0xfdebec, muted: 0xf3f5f7, plain: 0xf3f5f7 } as const;
const HEADINGS = { 1: 17, 2: 13.5, 3: 10.5 } as const;
const LABEL = 78;

export function draw(sheet: Sheet, block: Block): void {
  const across = (cell: Omit<Cell, 'width'>, band?: Band) => sheet.band([{ ...cell, width: WIDTH }], band);
  switch (block.kind) {
    case 'verdict': {
      const tone = VERDICT_TONES[block.verdict];
      across({ text: block.verdict.toUpperCase(), face: 'bold', tone }, { size: 20, padding: 4, fill: WASHES[tone] });
      across({ text: block.text }, { size: 10, padding: 5, fill: WASHES[tone] });
      sheet.skip(8);
      break;
    }
    case 'alert':
      across({ text: block.text, face: 'bold', tone: 'bad' }, { padding: 6, fill: WASHES.bad });
      sheet.skip(8);
      break;
    case 'heading':
      sheet.skip(block.level === 3 ? 8 : 16);
      // A heading stays with the start of what follows it.
      sheet.need(block.level === 3 ? 70 : 110);
      across({ text: block.text, face: 'bold', tone: block.tone }, { size: HEADINGS[block.level] });
      sheet.skip(block.level === 1 ? 8 : 3);
      break;
    case 'text':
      for (const text of block.text ? block.text.split('\n') : []) across({ text, tone: block.tone });
      if (block.text) sheet.skip(4);
      break;
    case 'code':
      for (const text of block.lines) across({ text, face: 'mono' }, { size: 8.2, padding: 1, fill: WASHES.plain });
      if (block.lines.length > 0) sheet.skip(5);
      break;
    case 'rows':
      for (const { label, lines } of block.rows) {
        for (const [index, line] of lines.entries()) {
          const lead: Cell = { text: index === 0 ? label : '', width: LABEL, tone: 'muted' };
          sheet.band([lead, { ...line, width: WIDTH - LABEL }], { padding: 0.5 });
        }
      }
      sheet.skip(4);
      break;
    case 'table':
      if (block.rows.length > 0) drawTable(sheet, block.head, block.rows);
      break;
    case 'fold':
      for (const inner of [{ kind: 'heading', level: 3, text: block.title, tone: 'muted' } as const, ...block.blocks])
        draw(sheet, inner);
  }
}

function drawTable(sheet: Sheet, head: readonly string[], rows: readonly (readonly Phrase[])[]): void {
  const size = 8.8;
  const widthOf = (text = '', face: Face = 'regular') => sheet.measure(sheet.spell(text), face, size);
  const widest = (title: string, column: number) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column]?.text)), widthOf(title, 'bold'));
  const widths = share(head.map((title, column) => widest(title, column) + 14));
  const drawRow = (row: readonly Omit<Cell, 'width'>[]) => {
    const cells = row.map((cell, column) => ({ ...cell, width: widths[column] ?? 0 }));
    sheet.band(cells, { size, padding: 2.5 });
  };
  sheet.need(48);
  drawRow(head.map((text) => ({ text, tone: 'muted', face: 'bold' })));
  for (const row of rows) {
    sheet.rule();
    drawRow(row);
  }
  sheet.skip(9);
}

/** Narrow columns get what they need, and the wide ones divide the rest. */
function share(natural: readonly number[]): number[] {
  const total = natural.reduce((sum, width) => sum + width, 0);
  if (total <= WIDTH) return natural.map((width) => width + (WIDTH - total) / natural.length);
  let [left, cap] = [WIDTH, WIDTH];
  for (const [index, width] of natural.toSorted((a, b) => a - b).entries()) {
    cap = left / (natural.length - index);
    if (width > cap) break;
    left -= width;
  }
  return natural.map((width) => Math.min(width, cap));
}
