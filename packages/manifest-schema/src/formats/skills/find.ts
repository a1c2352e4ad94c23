import type { Snapshot } from '@plugproof/core';
import { joinPath, kindOf, namesIn } from '../../paths.ts';

/** As deep as Codex searches. */
const DEPTH = 6;

/** The skill file of a folder in any letter case, so that a wrong case can be named. */
export function skillFileIn(files: Snapshot, folder: string, names = namesIn(files, folder)): string | undefined {
  const name = names.includes('SKILL.md') ? 'SKILL.md' : names.find((other) => other.toLowerCase() === 'skill.md');
  return name && kindOf(files, joinPath(folder, name)) === 'file' ? joinPath(folder, name) : undefined;
}

/** The folder's own skill, or else those of the folders directly in it. */
export function directSkills(files: Snapshot, folder: string): string[] {
  const own = skillFileIn(files, folder);
  if (own?.endsWith('SKILL.md')) return [own];
  const below = namesIn(files, folder).flatMap((name) => skillFileIn(files, joinPath(folder, name)) ?? []);
  return own && below.length === 0 ? [own] : below;
}

/** Every skill at or below a folder, outside hidden folders and links. */
export function nestedSkills(files: Snapshot, folder: string, depth = DEPTH, withinSkill = false): string[] {
  const names = namesIn(files, folder);
  const own = skillFileIn(files, folder, names);
  // Within a skill, a file called skill.md is a page about skills.
  const found = own && (!withinSkill || own.endsWith('SKILL.md')) ? [own] : [];
  for (const name of depth > 0 ? names : []) {
    const path = joinPath(folder, name);
    if (name.startsWith('.') || name === 'node_modules' || files.entry(path)) continue;
    found.push(...nestedSkills(files, path, depth - 1, withinSkill || own !== undefined));
  }
  return found;
}
