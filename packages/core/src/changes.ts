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
    | 'script'
    | 'request'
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
  /** For something that a server did: `detail` without the phase in which it was seen. For a script: its digest. */
  readonly action?: string;
  readonly before?: string;
  readonly after?: string;
  /** For a script: the hunks of a unified diff. */
  readonly patch?: readonly string[];
  /** Not `risky` in itself, but a reviewer should read it. */
  readonly notable?: boolean;
}

/** Files by path, or packages by name and version. */
export type ListChanges = Readonly<Record<'added' | 'removed' | 'changed', readonly string[]>>;

/** Why two versions are not simply held against the changes. */
export type Versioning =
  /** The users of a remote server cannot choose a version. */
  | 'remote'
  /** A release tool has yet to choose the new version. */
  | 'pending'
  /** The same version, with the same code as far as that is known. */
  | 'same'
  /** The same version, with other code. */
  | 'reused'
  | 'lowered';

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
  readonly versioning?: Versioning;
  /** The pending changeset that `to` comes from. */
  readonly changeset?: string;
  /** Whether a registry, an archive or `--against` shows that `from` was released. */
  readonly fromReleased?: boolean;
  /** The new side is someone else's release, so the reader cannot choose its version. */
  readonly reviewing?: boolean;
  /** With `--fail-on change`. */
  readonly failOnChange?: boolean;
  readonly items: readonly Change[];
  /** The shipped files. Absent when they were not compared. */
  readonly files?: ListChanges;
  /** The packages that were installed with it. Absent when they were not compared. */
  readonly installed?: ListChanges;
  readonly newFindings: readonly ComparedFinding[];
  readonly resolvedFindings: readonly ComparedFinding[];
  /** What only one side looked at. Nothing in it counts as added or removed. */
  readonly notCompared: readonly { readonly what: string; readonly reason: string; readonly required?: boolean }[];
}
