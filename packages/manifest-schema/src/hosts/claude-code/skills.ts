import type { SkillProfile } from '../../formats/skills/profile.ts';

/** Seen on 2.1.358. */
export const skills: SkillProfile = {
  skips: ['unreadable'],
  blanks: ['utf-16', 'broken-yaml', 'description-type'],
  yamlRepair: 'punctuation',
};
