import type { Snapshot } from '@plugproof/core';
import { decodeText, LIMITS } from '@plugproof/core';

const INSTALLED = /(?:^|\/)(?:node_modules|\.git|\.venv|site-packages)(?:\/|$)/;
/** A plugin or skill may itself be called `test`. */
const TESTS =
  /(?:^|(?<!(?:^|\/)(?:skills|plugins))\/)(?:tests?|__tests__|e2e|(?:tests?[-_])?fixtures?|__fixtures__|test[-_]?data|__mocks__)(?:\/|$)/;
const BLANK = String.raw`(?:\{\{|<%|__[A-Z][A-Z_]*__|\[TODO|<[\w -]+>|\{[\w-]+\}|\$\{)`;
const BLANK_NAME = new RegExp(String.raw`^(?:\s{0,4}"name"|name)\s*:\s*["']?${BLANK}`, 'm');

/** Whether a folder holds test input or someone else's installed code, going by its path from where the search began. */
export const isFixture = (dir: string): boolean =>
  dir !== '' && (INSTALLED.test(dir) || TESTS.test(dir) || dir.includes('{{'));

/** Whether a manifest is a scaffold: it lies in a template folder, and its name is still to be filled in. */
export function isTemplate(tree: Snapshot, dir: string, file: string): boolean {
  if (dir === '' || !/template|scaffold|skeleton|boilerplate/i.test(dir)) return false;
  const entry = tree.entry(file);
  if (entry?.kind !== 'file' || entry.size > LIMITS.documentBytes) return false;
  try {
    return BLANK_NAME.test(decodeText(tree.read(file)).text);
  } catch {
    // The reader reports why it cannot be read.
    return false;
  }
}
