import { PlugproofError, type Report } from '@plugproof/core';
import type { Format, RenderOptions } from './options.ts';

type Renderer = (report: Report, options: RenderOptions) => string | Promise<Uint8Array>;

/** A command loads only the format that it prints. */
const RENDERERS: Readonly<Record<Format, () => Promise<Renderer>>> = {
  text: async () => (await import('./text/index.ts')).renderText,
  json: async () => (await import('./escape.ts')).toJson,
  markdown: async () => (await import('./formats/markdown.ts')).renderMarkdown,
  sarif: async () => (await import('./formats/sarif.ts')).renderSarif,
  junit: async () => (await import('./formats/junit.ts')).renderJunit,
  github: async () => (await import('./formats/github.ts')).renderAnnotations,
  html: async () => (await import('./html/index.ts')).renderHtml,
  pdf: async () => (await import('./formats/pdf.ts')).renderReportPdf,
};

/** Bytes for `pdf`, and a string for every other format. The same report always gives the same result. */
export function render(report: Report, format: Exclude<Format, 'pdf'>, options?: RenderOptions): Promise<string>;
export function render(report: Report, format: Format, options?: RenderOptions): Promise<string | Uint8Array>;
export async function render(report: Report, format: Format, options: RenderOptions = {}) {
  if (!Object.hasOwn(RENDERERS, format)) throw new PlugproofError('usage', `there is no report format "${format}"`);
  return (await RENDERERS[format]())(report, options);
}
