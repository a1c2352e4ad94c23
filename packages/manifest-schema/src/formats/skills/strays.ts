import type { Snapshot } from '@plugproof/core';
import { baseName, joinPath, namesIn, parentOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';
import { nestedSkills } from './find.ts';
import { readMarkdown } from './markdown.ts';

const RULE = 'a skill is a SKILL.md in a folder of its own';
const SET_ASIDE =
  /(?:^|\/)(?:[._]|(?:archived?|deprecated|drafts?|wip|in-progress|experimental|internal|i18n|locales?|translations?|templates?|examples?|shared|references?)(?:\/|$))/;

/** Reports what is plainly meant as a skill in a skills folder, and is not among those `found` there. */
export async function checkStrays(
  log: Problems,
  files: Snapshot,
  folder: string,
  found: readonly string[],
): Promise<void> {
  const taken = new Set(found.map(parentOf));
  if (taken.has(folder)) return;
  const flat: string[] = [];
  for (const name of namesIn(files, folder)) {
    const path = joinPath(folder, name);
    if (taken.has(path) || SET_ASIDE.test(name) || files.entry(path)?.kind === 'symlink') continue;
    const deeper = nestedSkills(files, path);
    if (deeper.some((file) => taken.has(parentOf(file)))) continue;
    const [tooDeep] = deeper.filter((file) => !SET_ASIDE.test(file.slice(path.length)));
    if (tooDeep) {
      const fix = `Move them directly into "${folder}", or add "./${parentOf(parentOf(tooDeep))}" to "skills" in the manifest.`;
      log.add(
        'skip',
        'misplaced-file',
        { file: tooDeep },
        `the skills in ${quote(path)} lie too deep to be found`,
        fix,
      );
    } else if (deeper.length === 0) {
      const file = await misnamedSkill(files, path);
      if (file === path) flat.push(file);
      else if (file)
        log.add('skip', 'misplaced-file', { file }, `${quote(file)} is not loaded: ${RULE}`, 'Rename it to SKILL.md.');
    }
  }
  const [file] = flat;
  if (!file) return;
  const message = `${quote(file)}${flat.length > 1 ? ` and ${flat.length - 1} more are` : ' is'} not loaded: ${RULE}`;
  // Beside real skills, these may be pages that the skills refer to.
  log.add(
    found.length > 0 ? 'objection' : 'skip',
    'misplaced-file',
    { file },
    message,
    `Move it to ${quote(`${file.slice(0, -'.md'.length)}/SKILL.md`)}.`,
  );
}

/** A file with a skill's frontmatter: the path itself, or in that folder under a name that stands for the whole. */
async function misnamedSkill(files: Snapshot, path: string): Promise<string | undefined> {
  const stems = ['skills', 'skill', 'readme', 'index', baseName(path).toLowerCase()];
  const names = namesIn(files, path).filter((name) =>
    stems.includes(name.toLowerCase().replace(/(?:\.(?:md|markdown|txt))+$/, '')),
  );
  for (const file of path.endsWith('.md') ? [path] : names.map((name) => joinPath(path, name))) {
    const data = files.entry(file)?.kind === 'file' ? (await readMarkdown(files, file)).data : undefined;
    if (data?.name && data.description) return file;
  }
  return undefined;
}
