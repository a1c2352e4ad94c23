import { PlugproofError, type Report } from '@plugproof/core';
import { withoutTimes } from '@plugproof/core/internal';
import { reportDocument } from './document/report.ts';
import { toJson } from './escape.ts';
import { renderAnnotations } from './formats/github.ts';
import { renderJunit } from './formats/junit.ts';
import { renderMarkdown } from './formats/markdown.ts';
import { renderSarif } from './formats/sarif.ts';
import { renderHtml } from './html/index.ts';
import type { Format, RenderOptions } from './options.ts';
import { renderText } from './text/index.ts';

type Renderer = (report: Report, options: RenderOptions) => string | Promise<Uint8Array>;

const RENDERERS: Readonly<Record<Format, Renderer>> = {
  text: renderText,
  json: (report) => toJson(withoutTimes(report)),
  markdown: renderMarkdown,
  sarif: renderSarif,
  junit: renderJunit,
  github: renderAnnotations,
  html: renderHtml,
  // The PDF library is heavy, so it is loaded only for this format.
  pdf: async (report, { verbose = false }) =>
    (await import('./pdf/index.ts')).renderPdf(reportDocument(report, verbose)),
};

/** Bytes for `pdf`, and a string for every other format. The same report always gives the same result. */
export function render(report: Report, format: Exclude<Format, 'pdf'>, options?: RenderOptions): Promise<string>;
export function render(report: Report, format: Format, options?: RenderOptions): Promise<string | Uint8Array>;
export async function render(report: Report, format: Format, options: RenderOptions = {}) {
  if (!Object.hasOwn(RENDERERS, format)) throw new PlugproofError('usage', `there is no report format "${format}"`);
  return RENDERERS[format](report, options);
}
