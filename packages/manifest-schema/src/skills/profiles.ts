import type { FaultId } from './faults.ts';

export interface SkillProfile {
  /** How many folders down from a skills folder it looks. */
  readonly depth: number;
  /** Faults for which it drops the skill. It loads a skill with any other, and only the specification objects. */
  readonly skips: readonly FaultId[];
}

const UNREADABLE: readonly FaultId[] = ['unreadable', 'utf-16'];
const INCOMPLETE: readonly FaultId[] = [...UNREADABLE, 'no-frontmatter', 'no-description', 'description-type'];

export const SKILL_PROFILES = {
  /** Seen on 0.177.3. */
  codex: { depth: 6, skips: [...INCOMPLETE, 'bom', 'broken-yaml', 'name-type', 'long-name'] },
  /** Seen on 2.1.358. It lists a skill whose YAML is broken, but without any of its fields. */
  'claude-code': { depth: 1, skips: [...UNREADABLE, 'broken-yaml'] },
  'gemini-cli': { depth: 1, skips: [...INCOMPLETE, 'no-name', 'name-type'] },
  /** A host whose loader has not been observed. */
  unknown: { depth: 1, skips: ['unreadable'] },
  /** A host that drops whatever does not conform, as Agent Plugins asks. */
  spec: {
    depth: 1,
    skips: [...INCOMPLETE, 'bom', 'broken-yaml', 'no-name', 'name-type', 'long-name', 'name-style', 'long-text'],
  },
} satisfies Record<string, SkillProfile>;

export type SkillHost = keyof typeof SKILL_PROFILES;
