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

/** Whole names, and words that mark a copy within a longer name, as in `notes.bak` or `backup-2025`. */
const COPIES =
  /(?:^|\/)[._]?(?:examples?|samples?|demos?|templates?|scaffolds?|old|legacy|drafts?|te?mp|docs?|i18n|l10n|locales?|translations?|(?:zh|ja|ko|pt|es|fr|de|ru|tr)-[a-z]{2,4})(?:\/|$)|(?:^|\/)[._]?(?:backups?|archived?|archives|deprecated)(?:[-_.]\d[^/]*)?(?:\/|$)|\.(?:bak|backup|old|orig)(?:\/|$)/i;

/** Whether a path leads through a folder of backups, samples or translations. */
export const isCopyFolder = (path: string): boolean => COPIES.test(path);

/** Whether a skill lies where a host looks in the project that it is working on, such as `.claude/skills`. */
export const isProjectSkill = (path: string): boolean => /(?:^|\/)\.[\w-]+\/skills\//.test(path);
