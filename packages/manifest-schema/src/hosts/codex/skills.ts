import { INCOMPLETE, type SkillProfile } from '../../formats/skills/profile.ts';

/** Seen on 0.177.3, in an Agent Plugins package. */
export const agentPluginSkills: SkillProfile = {
  skips: [...INCOMPLETE, 'bom', 'broken-yaml', 'long-name', 'metadata-type'],
};

/** Seen on 0.177.3, everywhere else. */
export const skills: SkillProfile = { ...agentPluginSkills, nested: true, dropsLinks: true, yamlRepair: 'prose' };
