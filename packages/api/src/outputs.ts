import { PlugproofError, reasonOf, sha256, suggest, writeAtomic } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { type Context, writablePath } from '@plugproof/engine/internal';
import { FORMATS, type Format } from '@plugproof/report';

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

/** What messages call the two settings. A request file has other names for them. */
const FLAGS = { output: '--output', format: '--format' };

/** Decides what goes where, and refuses now whatever is already known to end in a lost report. */
export function planOutputs<F extends Format = Format>(
  { format, output = [] }: OutputOptions,
  { cwd }: Pick<Context, 'cwd'>,
  supported: readonly F[] = FORMATS as readonly Format[] as readonly F[],
  labels = FLAGS,
): OutputPlan<F> {
  const asked = supported.find((known) => known === format);
  if (format !== undefined && !asked) {
    const guess = format === 'md' ? 'markdown' : suggest(format, supported);
    throw usage(
      `${labels.format} ${format}: expected one of ${supported.join(', ')}`,
      guess && `Did you mean ${guess}?`,
    );
  }
  if (output.length === 0) return { stdout: asked ?? 'text', files: [] };
  // Annotations only work on stdout, so beside files of other formats that is where they go.
  const annotate =
    asked === 'github' && output.some((name) => formatsOf(name).some((each) => each !== 'text' && each !== 'github'));
  const files = output.map((name) => ({
    name,
    format: formatFor(name, annotate ? undefined : asked, supported, labels),
    path: writablePath(name, cwd, labels.output),
  }));
  const twice = files.find((file, index) => files.findIndex(({ path }) => path === file.path) < index);
  if (twice) throw usage(`${labels.output} ${twice.name}: the same file is named twice`);
  return { stdout: annotate ? asked : 'text', files };
}

function formatsOf(name: string): Format[] {
  const [, ...formats] = EXTENSIONS.find(([extension]) => name.toLowerCase().endsWith(extension)) ?? [''];
  return formats;
}

function formatFor<F extends Format>(
  name: string,
  asked: F | undefined,
  supported: readonly F[],
  labels: typeof FLAGS,
): F {
  const formats = formatsOf(name);
  const [selected] = formats;
  if (asked && selected && !formats.includes(asked)) {
    throw usage(
      `${labels.output} ${name}: the name says ${selected}, but ${labels.format} says ${asked}`,
      `Leave ${labels.format} out: the extension of each file selects its format.`,
    );
  }
  const format = asked ?? supported.find((known) => known === selected);
  if (format) return format;
  const known = EXTENSIONS.filter(([, first]) => supported.some((each) => each === first)).map(([ending]) => ending);
  const cause = selected ? `this command cannot write ${selected}` : 'the extension names no format';
  throw usage(
    `${labels.output} ${name}: ${cause}`,
    `End the name in one of ${known.join(' ')}, or pass ${labels.format}.`,
  );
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
