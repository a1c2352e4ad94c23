import type { Snapshot } from '@plugproof/core';
import { readText } from './text-file.ts';

const INSTALLED = /(?:^|\/)(?:node_modules|\.git|\.venv|site-packages)(?:\/|$)/;
/** A plugin or skill may itself be called `test`. */
const TESTS =
  /(?:^|(?<!(?:^|\/)(?:skills|plugins))\/)(?:tests?|__tests__|e2e|(?:tests?[-_])?fixtures?|__fixtures__|test[-_]?data|__mocks__)(?:\/|$)/;
/** A `name` whose value starts with a blank to fill in, such as `{{name}}`, `__NAME__` or `<name>`. */
const BLANK_NAME = /^(?:\s{0,4}"name"|name)\s*:\s*["']?(?:\{\{|<%|__[A-Z][A-Z_]*__|\[TODO|<[\w -]+>|\{[\w-]+\}|\$\{)/m;

/** Whether a folder holds test input or someone else's installed code, going by its path from where the search began. */
export const isFixture = (dir: string): boolean =>
  dir !== '' && (INSTALLED.test(dir) || TESTS.test(dir) || dir.includes('{{'));

/** Whether a manifest is a scaffold: it lies in a template folder, and its name is still to be filled in. */
export function isTemplate(tree: Snapshot, dir: string, file: string): boolean {
  if (dir === '' || !/template|scaffold|skeleton|boilerplate/i.test(dir)) return false;
  return tree.entry(file)?.kind === 'file' && BLANK_NAME.test(readText(tree, file).text);
}
