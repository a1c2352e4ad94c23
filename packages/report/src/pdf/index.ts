import { printable, truncate } from '@plugproof/core';
import { PDFDocument, StandardFonts } from 'pdf-lib';
import type { ReportDocument } from '../document/model.ts';
import { draw } from './blocks.ts';
import { color, INKS, PAGE, Sheet } from './sheet.ts';

/** A4 pages. They hold no date, so the same document gives the same bytes. */
export async function renderPdf({ title, blocks }: ReportDocument): Promise<Uint8Array> {
  const pdf = await PDFDocument.create({ updateMetadata: false });
  pdf.setTitle(printable(title));
  pdf.setProducer('plugproof');
  pdf.setLanguage('en');
  const regular = pdf.embedStandardFont(StandardFonts.Helvetica);
  const bold = pdf.embedStandardFont(StandardFonts.HelveticaBold);
  const sheet = new Sheet(pdf, { regular, bold, mono: pdf.embedStandardFont(StandardFonts.Courier) });
  for (const block of blocks) draw(sheet, block);
  const pages = pdf.getPages();
  for (const [index, page] of pages.entries()) {
    const footer = `plugproof · ${truncate(sheet.spell(title), 70)} · page ${index + 1} of ${pages.length}`;
    page.drawText(footer, { x: PAGE.margin, y: 28, size: 7.5, font: regular, color: color(INKS.muted) });
  }
  return pdf.save();
}
