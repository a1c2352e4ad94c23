import { INCOMPLETE, type SkillProfile } from '../../formats/skills/profile.ts';

/** From its source. */
export const skills: SkillProfile = { skips: [...INCOMPLETE, 'no-name'] };
