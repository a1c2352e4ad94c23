import type { Snapshot } from '@plugproof/core';
import { baseName, joinPath, namesIn, parentOf } from '../paths.ts';
import type { Problems } from '../problems.ts';
import { quote } from '../shape.ts';
import { nestedSkills } from './find.ts';
import { readMarkdown } from './markdown.ts';

const SET_ASIDE = /(?:^|\/)(?:[._]|(?:archived?|deprecated|drafts?|templates?|examples?|shared|references?)(?:\/|$))/;

/** Reports what is plainly meant as a skill in a skills folder, and is not among those `found` there. */
export async function checkStrays(
  log: Problems,
  files: Snapshot,
  folder: string,
  found: readonly string[],
): Promise<void> {
  const taken = new Set(found.map(parentOf));
  if (taken.has(folder)) return;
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
    } else if (deeper.length === 0) await checkMisnamed(log, files, path);
  }
}

async function checkMisnamed(log: Problems, files: Snapshot, path: string): Promise<void> {
  const flat = files.entry(path) !== undefined;
  for (const file of flat ? [path] : namesIn(files, path).map((name) => joinPath(path, name))) {
    if (!/\.(?:md|markdown)$/i.test(file) || files.entry(file)?.kind !== 'file') continue;
    const { data } = await readMarkdown(files, file);
    if (!/^skills\.md$/i.test(baseName(file)) && !(data?.name && data.description)) continue;
    const meant = `${flat ? path.replace(/\.\w+$/, '') : path}/SKILL.md`;
    if (files.entry(meant)) return;
    log.add(
      'skip',
      'misplaced-file',
      { file },
      `${quote(file)} is not loaded: a skill is a SKILL.md in a folder of its own`,
      `Move it to ${quote(meant)}.`,
    );
    return;
  }
}
