import type { Block } from '../document/model.ts';
import { type Phrase, VERDICT_TONES } from '../summary/tone.ts';
import { type Sheet, WIDTH } from './sheet.ts';

const WASHES = { good: 0xe6f5ea, warn: 0xfdf3d8, bad: 0xfdebec, muted: 0xf3f5f7, plain: 0xf3f5f7 } as const;
const HEADINGS = { 1: 17, 2: 13.5, 3: 10.5 } as const;
const LABEL = 78;

export function draw(sheet: Sheet, block: Block): void {
  switch (block.kind) {
    case 'verdict': {
      const tone = VERDICT_TONES[block.verdict];
      sheet.band([{ text: block.verdict.toUpperCase(), width: WIDTH, face: 'bold', tone }], {
        size: 20,
        padding: 4,
        fill: WASHES[tone],
      });
      sheet.band([{ text: block.text, width: WIDTH }], { size: 10, padding: 5, fill: WASHES[tone] });
      sheet.skip(8);
      break;
    }
    case 'alert':
      sheet.band([{ text: block.text, width: WIDTH, face: 'bold', tone: 'bad' }], { padding: 6, fill: WASHES.bad });
      sheet.skip(8);
      break;
    case 'heading':
      sheet.skip(block.level === 3 ? 8 : 16);
      // A heading stays with the start of what follows it.
      sheet.need(block.level === 3 ? 70 : 110);
      sheet.band([{ text: block.text, width: WIDTH, face: 'bold', tone: block.tone }], { size: HEADINGS[block.level] });
      sheet.skip(block.level === 1 ? 8 : 3);
      break;
    case 'text':
      for (const text of block.text ? block.text.split('\n') : [])
        sheet.band([{ text, width: WIDTH, tone: block.tone }]);
      if (block.text) sheet.skip(4);
      break;
    case 'code':
      for (const text of block.lines)
        sheet.band([{ text, width: WIDTH, face: 'mono' }], { size: 8.2, padding: 1, fill: WASHES.plain });
      if (block.lines.length > 0) sheet.skip(5);
      break;
    case 'rows':
      for (const { label, lines } of block.rows) {
        for (const [index, line] of lines.entries()) {
          sheet.band(
            [
              { text: index === 0 ? label : '', width: LABEL, tone: 'muted' },
              { ...line, width: WIDTH - LABEL },
            ],
            { padding: 0.5 },
          );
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
  const natural = head.map(
    (title, column) =>
      rows.reduce(
        (widest, row) => Math.max(widest, sheet.measure(sheet.spell(row[column]?.text ?? ''), 'regular', size)),
        sheet.measure(sheet.spell(title), 'bold', size),
      ) + 14,
  );
  const widths = share(natural);
  const cells = (row: readonly Phrase[]) => row.map((cell, column) => ({ ...cell, width: widths[column] ?? 0 }));
  sheet.need(48);
  sheet.band(
    cells(head.map((text) => ({ text, tone: 'muted' }))).map((cell) => ({ ...cell, face: 'bold' })),
    { size, padding: 2.5 },
  );
  for (const row of rows) {
    sheet.rule();
    sheet.band(cells(row), { size, padding: 2.5 });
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
