import type { Snapshot } from '@plugproof/core';
import type { Problems } from '../../problems.ts';
import type { FaultId } from './faults.ts';
import type { YamlRepair } from './full-yaml.ts';
import type { Markdown } from './markdown.ts';

/** How one host loads skills. A fault that it does not name is one that only the specification minds. */
export interface SkillProfile {
  /** Faults for which it drops the skill. */
  readonly skips: readonly FaultId[];
  /** Faults for which it lists the skill without its description or settings. */
  readonly blanks?: readonly FaultId[];
  /** It searches a skills folder in depth, and not only the folders directly in it. */
  readonly nested?: boolean;
  /** For a host that finds the skills of a folder in its own way. */
  find?(files: Snapshot, folder: string): string[];
  /** It copies no symbolic links when it installs a plugin. */
  readonly dropsLinks?: boolean;
  /** What it tries when the frontmatter is not valid YAML. */
  readonly yamlRepair?: YamlRepair;
  /** The host's own demands, beyond the specification's. */
  check?(log: Problems, skill: Markdown): void;
}

/** The faults that leave a skill without a usable name or description. */
export const INCOMPLETE: readonly FaultId[] = [
  'unreadable',
  'utf-16',
  'no-frontmatter',
  'no-description',
  'description-type',
  'name-type',
];

/** For a host whose loader has not been observed. */
export const UNOBSERVED: SkillProfile = { skips: ['unreadable'] };
