import ignore, { type Ignore } from 'ignore';

/** One ignore file and those above it. A file is read when a path first needs it, which no tracked path does. */
export class IgnoreRules {
  private readonly read: () => string | undefined;
  private readonly base: string;
  private readonly outer: IgnoreRules | undefined;
  private parsed: { readonly lines: readonly string[]; readonly clues: RegExp | undefined } | undefined;
  private compiled: Ignore | undefined;

  /** `base` is the folder that the file governs, as the start of the paths that will be asked about. */
  constructor(read: () => string | undefined, base: string, outer?: IgnoreRules) {
    this.read = read;
    this.base = base;
    this.outer = outer;
  }

  /** For a name in a folder that is not ignored. Folders end in `/`. The nearest file with an opinion decides. */
  ignores(folder: string, name: string): boolean {
    const path = folder + name;
    const result = this.parse().clues?.test(name)
      ? this.patterns().test(bytewise(path.slice(this.base.length)))
      : undefined;
    if (result?.ignored) return true;
    if (!result?.unignored) return this.outer?.ignores(folder, name) ?? false;
    if (path.endsWith('/')) this.outer?.readmit(path);
    return false;
  }

  /** Without this, an outer file would go on ignoring all that is inside a folder which an inner one took back. */
  private readmit(folder: string): void {
    this.patterns().add(`!/${bytewise(folder.slice(this.base.length)).replace(/[\\*?[\]]/g, '\\$&')}`);
    this.outer?.readmit(folder);
  }

  private parse() {
    if (this.parsed) return this.parsed;
    const text = (this.read() ?? '').replace(/^\ufeff/, '');
    const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
    this.parsed = { lines, clues: lines.length > 0 ? new RegExp(lines.map(clueTo).join('|')) : undefined };
    return this.parsed;
  }

  private patterns(): Ignore {
    this.compiled ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(
      this.parse().lines.map(bytewise).filter(compiles),
    );
    return this.compiled;
  }
}

/** Text that a name must hold for a pattern to match it. One search for all of these spares most names every pattern. */
function clueTo(pattern: string): string {
  const last =
    pattern
      .replace(/\[.*\]/, '*')
      .trimEnd()
      .replace(/\/$/, '')
      .split('/')
      .at(-1) ?? '';
  const runs = last.match(/[\w.-]+/g) ?? [];
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), '').replaceAll('.', '\\.');
}

/** To git, `?` is one byte. Each byte beyond ASCII becomes a letter that no pattern takes for a space. */
const bytewise = (text: string): string =>
  text.replace(/[^\0-\x7f]/gu, (char) =>
    Array.from(Buffer.from(char), (byte) => String.fromCharCode(byte + 256)).join(''),
  );

/** Git lets a malformed class, such as `[z-a`, match nothing, where the library may throw. */
function compiles(pattern: string): boolean {
  if (!/[[\\]/.test(pattern)) return true;
  try {
    ignore()
      .add([pattern.replace(/^!/, '')])
      .test('a');
    return true;
  } catch {
    return false;
  }
}
