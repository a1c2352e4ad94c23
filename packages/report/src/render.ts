import type { Report } from '@plugproof/core';
import type { Format, RenderOptions } from './options.ts';

type Renderer = (report: Report, options: RenderOptions) => string | Promise<Uint8Array>;

/** A command loads only the format that it prints. */
const RENDERERS: Readonly<Partial<Record<Format, () => Promise<Renderer>>>> = {
  text: async () => (await import('./text/index.ts')).renderText,
  json: async () => (await import('./escape.ts')).toJson,
};

/** Bytes for `pdf`, and a string for every other format. The same report always gives the same result. */
export function render(report: Report, format: Exclude<Format, 'pdf'>, options?: RenderOptions): Promise<string>;
export function render(report: Report, format: Format, options?: RenderOptions): Promise<string | Uint8Array>;
export async function render(report: Report, format: Format, options: RenderOptions = {}) {
  const load = RENDERERS[format];
  if (!load) throw new TypeError(`unknown format: ${format}`);
  return (await load())(report, options);
}
