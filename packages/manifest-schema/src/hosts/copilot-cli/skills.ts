import { checkKeyTypes } from '../../formats/skills/key-types.ts';
import { keyPlace } from '../../formats/skills/markdown.ts';
import type { SkillProfile } from '../../formats/skills/profile.ts';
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
