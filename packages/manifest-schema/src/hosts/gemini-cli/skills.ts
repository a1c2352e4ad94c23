import { frontmatterFaults } from '../../formats/skills/faults.ts';
import type { SkillProfile } from '../../formats/skills/profile.ts';

/** Seen on 0.72.0. Where the YAML is broken or has other types, it picks out the name and description line by line. */
export const skills: SkillProfile = {
  skips: ['unreadable', 'no-frontmatter', 'no-name', 'no-description'],
  check(log, skill) {
    if (skill.frontmatter === 'present') return;
    for (const { id, at, message, fix } of frontmatterFaults(skill))
      if (id === 'broken-yaml') log.add('skip', 'invalid-frontmatter', at, message, fix);
  },
};
