import { checkKeyTypes } from '../../formats/skills/key-types.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { keyPlace } from '../../formats/skills/markdown.ts';
import type { SkillProfile } from '../../formats/skills/profile.ts';
import type { Component, ReadInput } from '../../model.ts';
import { joinPath, namesIn } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';

/** Seen on 1.0.102. */
export const skills: SkillProfile = {
  skips: ['unreadable', 'utf-16', 'no-frontmatter', 'broken-yaml', 'long-name', 'description-type', 'long-text'],
  nested: true,
  check(log, skill) {
    checkKeyTypes(log, skill, {
      'argument-hint': 'string',
      'user-invocable': 'boolean',
      'disable-model-invocation': 'boolean',
    });
    const name = skill.data?.name;
    if (typeof name !== 'string' || /^[a-z0-9][\w .:-]*$/i.test(name)) return;
    const message = `a skill cannot be called ${quote(name)}`;
    log.add('skip', 'invalid-name', keyPlace(skill, 'name'), message, 'Use lower-case letters, digits and hyphens.');
  },
};

/** It searches in depth, and also follows a link that stands for a skill. */
export function loadSkillFolders(log: Problems, input: ReadInput, folders: readonly string[]): Promise<Component[]> {
  const links = folders
    .flatMap((folder) => namesIn(input.files, folder).map((name) => joinPath(folder, name)))
    .filter((path) => input.files.entry(path)?.kind === 'symlink');
  return loadSkills(log, input, [...folders, ...links], skills);
}
