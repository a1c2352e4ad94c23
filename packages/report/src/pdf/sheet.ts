import { printable } from '@plugproof/core';
import { type Color, type PDFDocument, type PDFFont, type PDFPage, rgb } from 'pdf-lib';
import type { Tone } from '../summary/tone.ts';

export const PAGE = { width: 595.28, height: 841.89, margin: 52 } as const;
export const WIDTH = PAGE.width - 2 * PAGE.margin;

export const color = (hex: number): Color => rgb((hex >> 16) / 255, ((hex >> 8) & 255) / 255, (hex & 255) / 255);
export const INKS: Readonly<Record<Tone, number>> = {
  good: 0x17703a,
  warn: 0x8a5a00,
  bad: 0xb8232f,
  muted: 0x626b78,
  plain: 0x1b2028,
};

export type Face = 'regular' | 'bold' | 'mono';

export interface Cell {
  readonly text: string;
  readonly width: number;
  readonly face?: Face;
  readonly tone?: Tone;
}

export interface Band {
  readonly size?: number;
  readonly padding?: number;
  readonly fill?: number;
}

const STAND_INS: Readonly<Record<string, string>> = { '→': '->', '✓': '+', '✗': 'x', '│': '|' };

/** Pages that fill from the top. Text is set in the fonts that every PDF reader has. */
export class Sheet {
  #page: PDFPage;
  #y = PAGE.height - PAGE.margin;
  readonly #pdf: PDFDocument;
  readonly #fonts: Readonly<Record<Face, PDFFont>>;
  readonly #known: ReadonlySet<number>;
  readonly #widths = new Map<string, number>();

  constructor(pdf: PDFDocument, fonts: Readonly<Record<Face, PDFFont>>) {
    this.#pdf = pdf;
    this.#fonts = fonts;
    this.#known = new Set(fonts.regular.getCharacterSet());
    this.#page = pdf.addPage([PAGE.width, PAGE.height]);
  }

  /** A character that the fonts lack is spelt out, so that nothing vanishes. */
  spell(text: string): string {
    return printable(text).replace(/[^ -~]/gu, (char) => {
      const code = char.codePointAt(0) ?? 0;
      return this.#known.has(code) && code !== 0xad ? char : (STAND_INS[char] ?? `\\u{${code.toString(16)}}`);
    });
  }

  /** Letter by letter: the library's own measure applies kerning, which its drawing does not. */
  measure(text: string, face: Face, size: number): number {
    let total = 0;
    for (const char of text) {
      const width = this.#widths.get(face + char) ?? this.#fonts[face].widthOfTextAtSize(char, 1);
      this.#widths.set(face + char, width);
      total += width;
    }
    return total * size;
  }

  skip(height: number): void {
    if (this.#y < PAGE.height - PAGE.margin) this.#y -= height;
  }

  /** Starts a new page unless this much is left. */
  need(height: number): void {
    if (this.#y - height >= PAGE.margin) return;
    this.#page = this.#pdf.addPage([PAGE.width, PAGE.height]);
    this.#y = PAGE.height - PAGE.margin;
  }

  rule(): void {
    this.#fill(0.5, 0xd9dde3);
  }

  /** Cells side by side, each wrapped in its own width. A tall band runs on to the next page. */
  band(cells: readonly Cell[], { size = 9.5, padding = 0, fill }: Band = {}): void {
    const leading = size * 1.42;
    const inset = fill === undefined ? 0 : 8;
    const columns = cells.map(({ text, width, face = 'regular' }) =>
      this.#wrap(this.spell(text), face, size, width - inset - 8),
    );
    const height = Math.max(...columns.map((lines) => lines.length));
    const space = (points: number) => {
      if (fill !== undefined) this.#fill(points, fill);
      this.#y -= points;
    };
    this.need(Math.min(height, 6) * leading + 2 * padding);
    space(padding);
    for (let index = 0; index < height; index++) {
      this.need(leading);
      space(leading);
      const y = this.#y + size * 0.38;
      let x = PAGE.margin + inset;
      for (const [column, { width, face = 'regular', tone = 'plain' }] of cells.entries()) {
        const line = columns[column]?.[index];
        if (line) this.#page.drawText(line, { x, y, size, font: this.#fonts[face], color: color(INKS[tone]) });
        x += width;
      }
    }
    space(padding);
  }

  #fill(height: number, hex: number): void {
    // The overlap closes the hairline that readers draw between two touching boxes.
    const box = { x: PAGE.margin, y: this.#y - height, width: WIDTH, height: height + 0.2 };
    this.#page.drawRectangle({ ...box, color: color(hex) });
  }

  #wrap(text: string, face: Face, size: number, room: number): string[] {
    const lines: string[] = [];
    let [line, used] = ['', 0];
    for (const word of text.split(/(?<= )/)) {
      const pieces = this.measure(word.trimEnd(), face, size) > room ? [...word] : [word];
      for (const piece of pieces) {
        if (line && used + this.measure(piece.trimEnd(), face, size) > room) {
          lines.push(line);
          [line, used] = ['', 0];
        }
        line += piece;
        used += this.measure(piece, face, size);
      }
    }
    return [...lines, line];
  }
}
