import ignore, { type Ignore } from 'ignore';

/** No path is longer than this, and a far longer pattern is too large for a regular expression. It matches nothing. */
const LONGEST_PATTERN = 4096;

/** One ignore file and those above it. A file is read when a path first needs it, which no tracked path does. */
export class IgnoreRules {
  private compiled: Ignore | undefined;

  /** `base` is the folder that the file governs, as the start of the paths that will be asked about. */
  constructor(
    private readonly read: () => string | undefined,
    private readonly base: string,
    private readonly outer?: IgnoreRules,
  ) {}

  /** For a name in a folder that is not ignored. Folders end in `/`. The nearest ignore file that matches decides. */
  ignores(folder: string, name: string): boolean {
    const path = folder + name;
    const result = this.patterns().test(bytewise(path.slice(this.base.length)));
    if (result.ignored) return true;
    if (!result.unignored) return this.outer?.ignores(folder, name) ?? false;
    if (path.endsWith('/')) this.outer?.readmit(path);
    return false;
  }

  /** Without this, an outer file would go on ignoring all that is inside a folder which an inner one took back. */
  private readmit(folder: string): void {
    this.patterns().add(`!/${bytewise(folder.slice(this.base.length)).replace(/[\\*?[\]]/g, '\\$&')}`);
    this.outer?.readmit(folder);
  }

  private patterns(): Ignore {
    if (this.compiled) return this.compiled;
    const lines = (this.read() ?? '').replace(/^\ufeff/, '').split(/\r?\n/);
    const usable = lines
      .filter((line) => line.length <= LONGEST_PATTERN)
      .map(bytewise)
      .filter(compiles);
    this.compiled = ignore({ ignorecase: false, allowRelativePaths: true }).add(usable);
    return this.compiled;
  }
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
