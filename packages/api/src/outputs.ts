import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { PlugproofError, reasonOf, sha256, suggest, writeAtomic } from '@plugproof/core';
import { FORMATS, type Format } from '@plugproof/report';
import type { Context } from './context.ts';
import { usage } from './usage.ts';

export interface OutputOptions {
  /** What goes to stdout or, with `output`, to the files. */
  readonly format?: string;
  /** Files to write. The extension of each selects its format. */
  readonly output?: readonly string[];
}

export interface OutputFile<F extends Format = Format> {
  /** As the user typed it. */
  readonly name: string;
  readonly path: string;
  readonly format: F;
}

export interface OutputPlan<F extends Format = Format> {
  readonly stdout: F | 'text';
  readonly files: readonly OutputFile<F>[];
}

export interface OutputFailure {
  readonly file: string;
  /** Names the file and the cause. */
  readonly reason: string;
}

/** The first format that lists an extension is the one that it selects; `--format` may name any that lists it. */
const EXTENSIONS: readonly (readonly [string, ...Format[]])[] = [
  ['.sarif.json', 'sarif'],
  ['.sarif', 'sarif'],
  ['.json', 'json', 'sarif'],
  ['.xml', 'junit'],
  ['.md', 'markdown'],
  ['.markdown', 'markdown'],
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.pdf', 'pdf'],
  ['.txt', 'text', 'github'],
];

/** Decides what goes where, and refuses now whatever is already known to end in a lost report. */
export function planOutputs<F extends Format = Format>(
  { format, output = [] }: OutputOptions,
  { cwd }: Pick<Context, 'cwd'>,
  supported: readonly F[] = FORMATS as readonly Format[] as readonly F[],
): OutputPlan<F> {
  const asked = supported.find((known) => known === format);
  if (format !== undefined && !asked) {
    const guess = format === 'md' ? 'markdown' : suggest(format, supported);
    throw usage(`--format ${format}: expected one of ${supported.join(', ')}`, guess && `Did you mean ${guess}?`);
  }
  if (output.length === 0) return { stdout: asked ?? 'text', files: [] };
  // Annotations only work on stdout, so beside files of other formats that is where they go.
  const annotate =
    asked === 'github' && output.some((name) => formatsOf(name).some((each) => each !== 'text' && each !== 'github'));
  const files = output.map((name) => ({
    name,
    format: formatFor(name, annotate ? undefined : asked, supported),
    path: writablePath(name, cwd),
  }));
  const twice = files.find((file, index) => files.findIndex(({ path }) => path === file.path) < index);
  if (twice) throw usage(`--output ${twice.name}: the same file is named twice`);
  return { stdout: annotate ? asked : 'text', files };
}

function formatsOf(name: string): Format[] {
  const [, ...formats] = EXTENSIONS.find(([extension]) => name.toLowerCase().endsWith(extension)) ?? [''];
  return formats;
}

function formatFor<F extends Format>(name: string, asked: F | undefined, supported: readonly F[]): F {
  const formats = formatsOf(name);
  const [selected] = formats;
  if (asked && selected && !formats.includes(asked)) {
    throw usage(
      `--output ${name}: the name says ${selected}, but --format says ${asked}`,
      'Leave --format out: the extension of each file selects its format.',
    );
  }
  const format = asked ?? supported.find((known) => known === selected);
  if (format) return format;
  const known = EXTENSIONS.filter(([, first]) => supported.some((each) => each === first)).map(([ending]) => ending);
  const cause = selected ? `this command cannot write ${selected}` : 'the extension names no format';
  throw usage(`--output ${name}: ${cause}`, `End the name in one of ${known.join(' ')}, or pass --format.`);
}

/** Where a file would be written. Throws `usage` if it is already known that it cannot be. */
export function writablePath(name: string, cwd: string, flag = '--output'): string {
  const path = resolve(cwd, name);
  const refuse = (cause: string) => usage(`${flag} ${name}: ${cause}`);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[\\/]$/.test(name)) throw refuse('it is a folder');
    const parent = statSync(dirname(path), { throwIfNoEntry: false });
    if (!parent) throw refuse(`the folder ${dirname(name)} does not exist`);
    if (!parent.isDirectory()) throw refuse(`${dirname(name)} is not a folder`);
    if (existing) accessSync(path, constants.W_OK);
    if (existing && !existing.isFile()) return path;
    const real = existing ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
    accessSync(dirname(real), constants.W_OK);
    return real;
  } catch (cause) {
    throw cause instanceof PlugproofError ? cause : refuse(reasonOf(cause));
  }
}

/** Tries every file, each whole or not at all, and returns those that were not written. */
export async function writeOutputs<F extends Format>(
  plan: OutputPlan<F>,
  render: (format: F) => Promise<string | Uint8Array>,
  { audit }: Pick<Context, 'audit'>,
): Promise<OutputFailure[]> {
  const failures: OutputFailure[] = [];
  for (const { name, path, format } of plan.files) {
    let result: Readonly<Record<string, string>>;
    try {
      const content = await render(format);
      writeAtomic(path, content, { label: name });
      result = { outcome: 'ok', digest: `sha256:${sha256(content)}` };
    } catch (cause) {
      const reason = cause instanceof PlugproofError ? cause.message : `${name}: ${reasonOf(cause)}`;
      failures.push({ file: name, reason });
      result = { outcome: 'failed', reason };
    }
    audit.record('write', { file: name, format, ...result });
  }
  return failures;
}
