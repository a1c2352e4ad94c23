import type { RuleId } from './finding.ts';

/** What `check --fix` did to one file. */
export interface FixedFile {
  /** As it was called before. */
  readonly file: string;
  /** The rules whose findings asked for it. */
  readonly rules: readonly RuleId[];
  /** The lines that differ, redacted. */
  readonly lines: readonly { readonly line: number; readonly before: string; readonly after: string }[];
  /** The changes that show in no line. */
  readonly changes: readonly ('remove-bom' | 'unix-line-ends' | 'make-executable')[];
  readonly renamedTo?: string;
}

export interface Fixes {
  /** False for a dry run. */
  readonly written: boolean;
  readonly files: readonly FixedFile[];
}
