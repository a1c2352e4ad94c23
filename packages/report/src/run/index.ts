import type { RunReport } from '@plugproof/core';
import type { RenderOptions } from '../options.ts';

export const RUN_FORMATS = ['text', 'json', 'markdown', 'html', 'pdf'] as const;
export type RunFormat = (typeof RUN_FORMATS)[number];

/** Renders the report of `run` or `ask`: bytes for `pdf`, and a string for every other format. */
export async function renderRun(
  run: RunReport,
  format: RunFormat,
  options: RenderOptions = {},
): Promise<string | Uint8Array> {
  switch (format) {
    case 'text':
      return (await import('./text.ts')).runText(run, options);
    case 'json':
      return (await import('../escape.ts')).toJson(run);
    case 'markdown':
      return (await import('./markdown.ts')).runMarkdown(run);
    case 'html':
      return (await import('./html.ts')).runHtml(run);
    case 'pdf':
      return (await import('./pdf.ts')).runPdf(run);
  }
}
