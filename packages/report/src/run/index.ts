import type { RunReport } from '@plugproof/core';
import { toJson } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { runDocument } from './document.ts';
import { runHtml } from './html.ts';
import { runMarkdown } from './markdown.ts';
import { runText } from './text.ts';
import { runWords } from './words.ts';

export const RUN_FORMATS = ['text', 'json', 'markdown', 'html', 'pdf'] as const;
export type RunFormat = (typeof RUN_FORMATS)[number];

/** Renders the report of `run` or `ask`: bytes for `pdf`, and a string for every other format. */
export async function renderRun(
  run: RunReport,
  format: RunFormat,
  options: RenderOptions = {},
): Promise<string | Uint8Array> {
  if (format === 'json') return toJson(run);
  if (format === 'pdf') return (await import('../pdf/index.ts')).renderPdf(runDocument(runWords(run)));
  return { text: runText, markdown: runMarkdown, html: runHtml }[format](runWords(run), options);
}
