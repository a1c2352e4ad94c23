import { Field } from '../../field.ts';
import type { Component, ReadInput } from '../../model.ts';
import { baseName, parentOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';
import { FAULT_KINDS, skillFaults } from './faults.ts';
import { directSkills, nestedSkills } from './find.ts';
import { checkLinks, checkRootedPaths } from './links.ts';
import { keyPlace, readMarkdown } from './markdown.ts';
import { type SkillProfile, UNOBSERVED } from './profile.ts';
import { checkStrays } from './strays.ts';

type Input = Pick<ReadInput, 'files' | 'folderName'>;

/** The skills that a host loads from some folders. Each is a folder of skills, or one skill's own. */
export async function loadSkills(
  log: Problems,
  input: Input,
  folders: readonly string[],
  profile: SkillProfile,
): Promise<Component[]> {
  const { files } = input;
  const find = profile.find ?? (profile.nested ? nestedSkills : directSkills);
  const found = [...new Set(folders.flatMap((folder) => find(files, folder)))];
  // The host's own reader reports the links that it drops.
  const shipped = profile.dropsLinks ? found.filter((file) => files.entry(file)?.kind === 'file') : found;
  const skills: Component[] = [];
  const holders = await nameHolders(input, shipped);
  for (const file of shipped) {
    const skill = await loadSkill(log, input, file, profile, holders);
    if (skill) skills.push(skill);
  }
  // A manifest that picks among the folders below has left the others out on purpose.
  const whole = folders.filter((folder) => folder && !folders.some((other) => other.startsWith(`${folder}/`)));
  for (const folder of profile === UNOBSERVED ? [] : new Set(whole)) await checkStrays(log, files, folder, found);
  return skills;
}

/** For each name, the skill that keeps it when several share it: the one whose folder has that name, or else the first. */
async function nameHolders({ files }: Input, found: readonly string[]): Promise<Map<unknown, string>> {
  const holders = new Map<unknown, string>();
  for (const file of found) {
    const name = (await readMarkdown(files, file)).data?.name;
    if (name && (!holders.has(name) || name === baseName(parentOf(file)))) holders.set(name, file);
  }
  return holders;
}

/** One skill, or undefined when the host drops it. */
export async function loadSkill(
  log: Problems,
  input: Input,
  file: string,
  profile: SkillProfile,
  holders?: ReadonlyMap<unknown, string>,
): Promise<Component | undefined> {
  const { skips, blanks, yamlRepair } = profile;
  const skill = await readMarkdown(input.files, file);
  const folder = baseName(parentOf(file));
  let loads = baseName(file) === 'SKILL.md';
  if (!loads)
    log.add('skip', 'file-case', { file }, `${quote(baseName(file))} is not found on Linux`, 'Rename it to SKILL.md.');
  const { name } = skill.data ?? {};
  const holder = holders?.get(name) ?? file;
  if (holder !== file)
    log.add(
      'objection',
      'duplicate-name',
      keyPlace(skill, 'name'),
      `${holder} is also called ${quote(new Field(name, file).scalar ?? '')}`,
      'Give each skill the name of its own folder.',
    );
  // A skill at the package's root is not compared with its folder, which whoever clones the package may rename.
  for (const { id, at, message, fix, mendedBy } of skillFaults(skill, (holder === file && folder) || undefined)) {
    const counts = !(yamlRepair && mendedBy?.includes(yamlRepair));
    if (counts && skips.includes(id)) loads = false;
    log.add(
      counts && (skips.includes(id) || blanks?.includes(id)) ? 'skip' : 'objection',
      FAULT_KINDS[id],
      at,
      message,
      fix,
    );
  }
  if (loads && profile.check) loads = log.survives(() => profile.check?.(log, skill));
  checkLinks(log, input.files, skill);
  checkRootedPaths(log, input.files, skill);
  const called = (typeof name === 'string' && name.trim()) || folder || input.folderName;
  return loads ? { kind: 'skill', name: called, file, hosts: log.hosts } : undefined;
}
