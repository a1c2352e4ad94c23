import type { Finding } from './finding.ts';

export type Bump = 'none' | 'patch' | 'minor' | 'major';

export interface Change {
  readonly subject:
    | 'server'
    | 'protocol'
    | 'instructions'
    | 'tool'
    | 'prompt'
    | 'resource'
    | 'skill'
    | 'hook'
    | 'install-script'
    | 'dependency'
    | 'host'
    | 'write'
    | 'program'
    | 'credential';
  readonly name: string;
  /** `breaking` and `compatible` are about schemas; `changed` is another command or version range. */
  readonly kind: 'added' | 'removed' | 'breaking' | 'compatible' | 'annotation' | 'wording' | 'changed';
  /** The bump that this change alone needs. */
  readonly needs: Bump;
  /** The new release does, or may do, something to its user's machine or data that the old one did not. */
  readonly risky?: boolean;
  readonly server?: string;
  readonly detail?: string;
  /** For `annotation`: the hints that changed. */
  readonly hints?: readonly string[];
  /** For something that a server did: `detail` without the phase in which it was seen. */
  readonly action?: string;
  readonly before?: string;
  readonly after?: string;
}

export type ComparedFinding = Pick<Finding, 'rule' | 'severity' | 'message' | 'server'>;

/** What changed in one target between two releases. */
export interface Changes {
  readonly from?: string;
  readonly to?: string;
  /** The largest bump that an item needs. */
  readonly needs: Bump;
  /** The least version after `from` that announces such changes. Absent for dates and other unordered versions. */
  readonly needsVersion?: string;
  /** Whether `to` announces as much. Absent when the versions cannot say. */
  readonly announced?: boolean;
  readonly items: readonly Change[];
  readonly newFindings: readonly ComparedFinding[];
  readonly resolvedFindings: readonly ComparedFinding[];
  /** What only one side looked at. Nothing in it counts as added or removed. */
  readonly notCompared: readonly { readonly what: string; readonly reason: string; readonly required?: boolean }[];
}
