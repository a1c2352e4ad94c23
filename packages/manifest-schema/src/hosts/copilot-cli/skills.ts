import type { Snapshot } from '@plugproof/core';
import { skillFileIn } from '../../formats/skills/find.ts';
import { checkKeyTypes } from '../../formats/skills/key-types.ts';
import { keyPlace, type Markdown } from '../../formats/skills/markdown.ts';
import type { SkillProfile } from '../../formats/skills/profile.ts';
import { joinPath, namesIn } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';

const LONGEST_DESCRIPTION = 1024;

/** Seen on 1.0.102. */
export const skills: SkillProfile = {
  skips: ['unreadable', 'utf-16', 'no-frontmatter', 'broken-yaml', 'long-name', 'description-type'],
  find,
  check,
};

/** It searches in depth, but not within a skill. A link is followed only to a skill, so that no circle is possible. */
function find(files: Snapshot, folder: string, depth = 6): string[] {
  const own = skillFileIn(files, folder);
  if (own) return [own];
  const below = depth > 0 ? namesIn(files, folder).filter((name) => !name.startsWith('.')) : [];
  return below
    .map((name) => joinPath(folder, name))
    .flatMap((path) => find(files, path, files.entry(path) ? 0 : depth - 1));
}

function check(log: Problems, skill: Markdown): void {
  checkKeyTypes(log, skill, {
    'argument-hint': 'string',
    'user-invocable': 'boolean',
    'disable-model-invocation': 'boolean',
  });
  const { name, description } = skill.data ?? {};
  const length = typeof description === 'string' ? [...description.trim()].length : 0;
  if (length > LONGEST_DESCRIPTION) {
    const message = `"description" has ${length} characters; the limit is ${LONGEST_DESCRIPTION}`;
    log.add('skip', 'too-long', keyPlace(skill, 'description'), message);
  }
  if (typeof name !== 'string' || /^[a-z0-9][\w .:-]*$/i.test(name)) return;
  const message = `a skill cannot be called ${quote(name)}`;
  log.add('skip', 'invalid-name', keyPlace(skill, 'name'), message, 'Use lower-case letters, digits and hyphens.');
}
