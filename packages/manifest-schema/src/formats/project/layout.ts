import type { HookPlace } from '../../hook-scripts.ts';
import type { Component, Hook, ReadInput, Unjudged } from '../../model.ts';
import type { Problems } from '../../problems.ts';

/** What one host loads from a project, beside its skills and servers. Paths are from the project's root. */
export interface ProjectLayout {
  /** The names of the files of instructions that it reads in any folder. */
  readonly memory?: readonly string[];
  /** Further files and folders of instructions. Like `memory`, they are searched for hidden text and secrets only. */
  readonly instructions?: readonly string[];
  /** The files and folders that `read` judges. */
  readonly judged?: readonly string[];
  /** The files and folders that it loads, and that nothing here judges. */
  readonly unjudged?: readonly string[];
  read?(log: Problems, input: ReadInput): Promise<ProjectParts>;
}

export interface ProjectParts {
  readonly hooks: readonly Hook[];
  readonly components?: readonly Component[];
  readonly unjudged?: readonly Unjudged[];
}

/** A project's hook starts in the project. Several hosts also set Claude Code's variable for it. */
export const IN_PROJECT: HookPlace = {
  roots: ['CLAUDE_PROJECT_DIR', 'GEMINI_PROJECT_DIR', 'CURSOR_PROJECT_DIR', 'COPILOT_PROJECT_DIR'],
  cwd: '',
  inWorkingTree: true,
};
