import type { Snapshot } from '@plugproof/core';
import type { Component, ReadInput } from '../model.ts';
import { baseName, joinPath, kindOf, namesIn, parentOf } from '../paths.ts';
import type { Problems } from '../problems.ts';
import { quote } from '../shape.ts';
import { FAULT_KINDS, skillFaults } from './faults.ts';
import { checkLinks } from './links.ts';
import { readMarkdown } from './markdown.ts';
import { SKILL_PROFILES, type SkillHost, type SkillProfile } from './profiles.ts';

type Input = Pick<ReadInput, 'files' | 'folderName'>;

/** The skills that a host loads from some folders. Each is a folder of skills, or one skill's own. */
export async function loadSkills(
  log: Problems,
  input: Input,
  folders: readonly string[],
  host: SkillHost,
): Promise<Component[]> {
  const found = folders.flatMap((folder) => findSkills(input.files, folder, SKILL_PROFILES[host].depth));
  const skills: Component[] = [];
  for (const file of new Set(found)) {
    const skill = await loadSkill(log, input, file, host);
    if (skill) skills.push(skill);
  }
  return skills;
}

/** The skill file of a folder in any letter case, so that a wrong case can be named. */
export function skillFileIn(files: Snapshot, folder: string): string | undefined {
  const names = namesIn(files, folder);
  const name = names.includes('SKILL.md') ? 'SKILL.md' : names.find((other) => other.toLowerCase() === 'skill.md');
  return name && kindOf(files, joinPath(folder, name)) === 'file' ? joinPath(folder, name) : undefined;
}

export function findSkills(files: Snapshot, folder: string, depth: number, seen = new Set<string>()): string[] {
  const real = files.resolve(folder) ?? folder;
  if (seen.has(real)) return [];
  seen.add(real);
  const own = skillFileIn(files, folder);
  const found = own ? [own] : [];
  if (depth === 0) return found;
  for (const name of namesIn(files, folder)) {
    const path = joinPath(folder, name);
    if (name.startsWith('.') || name === 'node_modules' || files.entry(path)?.kind === 'file') continue;
    // Below a skill, a file called skill.md is a page about skills.
    found.push(...findSkills(files, path, depth - 1, seen).filter((file) => !own || file.endsWith('SKILL.md')));
  }
  return found;
}

/** One skill, or undefined when the host drops it. */
export async function loadSkill(
  log: Problems,
  input: Input,
  file: string,
  host: SkillHost,
): Promise<Component | undefined> {
  const { skips }: SkillProfile = SKILL_PROFILES[host];
  const skill = await readMarkdown(input.files, file);
  const folder = baseName(parentOf(file));
  let loads = baseName(file) === 'SKILL.md';
  if (!loads)
    log.add('skip', 'file-case', { file }, `${quote(baseName(file))} is not found on Linux`, 'Rename it to SKILL.md.');
  // The name of a package's own folder is up to whoever clones it.
  for (const { id, at, message, fix } of skillFaults(skill, folder || undefined)) {
    if (skips.includes(id)) loads = false;
    log.add(skips.includes(id) ? 'skip' : 'objection', FAULT_KINDS[id], at, message, fix);
  }
  checkLinks(log, input.files, skill);
  const name = skill.data?.name;
  if (!loads) return undefined;
  return {
    kind: 'skill',
    name: typeof name === 'string' && name.trim() ? name.trim() : folder || input.folderName,
    file,
    hosts: log.hosts,
  };
}
