import type { FaultId } from './faults.ts';

export interface SkillProfile {
  /** Whether it searches a skills folder in depth, or looks at the folders directly in it. */
  readonly nested: boolean;
  /** Faults for which it drops the skill. */
  readonly skips: readonly FaultId[];
  /** Faults for which it lists the skill without its description or settings. Any other fault only the specification minds. */
  readonly blanks?: readonly FaultId[];
}

const INCOMPLETE: readonly FaultId[] = [
  'unreadable',
  'utf-16',
  'no-frontmatter',
  'no-description',
  'description-type',
  'name-type',
];

const CODEX: readonly FaultId[] = [...INCOMPLETE, 'bom', 'broken-yaml', 'long-name', 'metadata-type'];

export const SKILL_PROFILES = {
  /** Seen on 0.177.3. */
  codex: { nested: true, skips: CODEX },
  'codex-agent-plugin': { nested: false, skips: CODEX },
  /** Seen on 2.1.358. */
  'claude-code': { nested: false, skips: ['unreadable'], blanks: ['utf-16', 'broken-yaml', 'description-type'] },
  /** From its source. */
  'gemini-cli': { nested: false, skips: [...INCOMPLETE, 'no-name'] },
  /** A host whose loader has not been observed. */
  unknown: { nested: false, skips: ['unreadable'] },
} satisfies Record<string, SkillProfile>;

export type SkillHost = keyof typeof SKILL_PROFILES;
