import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { PlugproofError, type RunReport } from '@plugproof/core';
import { type Context, realPath } from '@plugproof/engine/internal';
import { RUN_FORMATS, type RunFormat, renderRun } from '@plugproof/report';
import type { Request } from '@plugproof/runner';
import { type OutputFailure, type OutputOptions, type OutputPlan, planOutputs, writeOutputs } from './outputs.ts';

export type Destinations = OutputPlan<RunFormat>;

export interface RunResult {
  readonly report: RunReport;
  /** The format that was asked for standard output. */
  readonly format: RunFormat;
  readonly written: readonly string[];
  readonly notWritten: readonly OutputFailure[];
}

const REQUEST_KEYS = { output: 'report.file', format: 'report.format' };

/** The caller's outputs and the request's own file. `kept` is the files that no report may replace. */
export function destinationsOf(
  options: OutputOptions,
  { file, format }: NonNullable<Request['report']>,
  kept: readonly (string | undefined)[],
  context: Context,
): Destinations {
  const unplaced = file === undefined && !options.output?.length ? format : undefined;
  if (unplaced === 'pdf')
    throw new PlugproofError('usage', 'report.format is pdf, which needs report.file or --output');
  const asked = planOutputs({ ...options, format: options.format ?? unplaced }, context, RUN_FORMATS);
  const own =
    file === undefined ? [] : planOutputs({ format, output: [file] }, context, RUN_FORMATS, REQUEST_KEYS).files;
  const files = [...asked.files, ...own.filter(({ path }) => !asked.files.some((other) => other.path === path))];
  const inputs = [...kept, context.audit.file].flatMap((name) =>
    name === undefined ? [] : realPath(resolve(context.cwd, name)),
  );
  const clash = files.find(({ path }) => inputs.includes(realPath(path)));
  if (clash)
    throw new PlugproofError(
      'usage',
      `${clash.name}: the report would replace the request, the configuration or the log`,
    );
  return { stdout: asked.stdout, files };
}

export async function writeRun(report: RunReport, plan: Destinations, context: Context): Promise<RunResult> {
  const notWritten = await writeOutputs(plan, (format) => renderRun(report, format), context);
  const written = plan.files.map(({ name }) => name).filter((name) => !notWritten.some(({ file }) => file === name));
  return { report, format: plan.stdout, written, notWritten };
}

const EXTENSIONS = { text: 'md', markdown: 'md', html: 'html', pdf: 'pdf', json: 'json' } as const;

/** Names that an agent, a tool or Windows gives a meaning to. A new file with one would be more than a report. */
const MEANINGFUL =
  /^(agents?|claude|gemini|skill|memory|readme|conventions|copilot-instructions|package(-lock)?|npm-shrinkwrap|server|plugin|manifest|marketplace|mcp|hooks|settings|gemini-extension|opencode|deno|biome|turbo|nx|vercel|renovate|composer|index|con|prn|aux|nul|com\d|lpt\d)$|config/i;

/** The model's proposal if it is a plain new name that suits the format, and otherwise a default that is new. */
export function askFile(
  proposed: string | undefined,
  format: RunFormat,
  { cwd }: Context,
): Destinations['files'][number] {
  const extension = EXTENSIONS[format];
  const isNew = (name: string) => !lstatSync(resolve(cwd, name), { throwIfNoEntry: false });
  const [, stem, ending] = /^([A-Za-z0-9][\w-]{0,79})\.(\w+)$/.exec(proposed ?? '') ?? [];
  let name = stem && ending === extension && !MEANINGFUL.test(stem) ? `${stem}.${ending}` : undefined;
  for (let n = 1; name === undefined || !isNew(name); n++) name = `ask-report${n > 1 ? `-${n}` : ''}.${extension}`;
  return { name, path: resolve(cwd, name), format: format === 'text' ? 'markdown' : format };
}
