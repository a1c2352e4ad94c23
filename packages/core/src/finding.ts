import type { HostId } from './hosts.ts';

export const AREAS = [
  'manifest',
  'metadata',
  'packaging',
  'security',
  'dependencies',
  'compatibility',
  'protocol',
  'hooks',
  'behaviour',
  'changes',
] as const;
export type Area = (typeof AREAS)[number];

export const SEVERITIES = ['error', 'warning', 'note'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type RuleId = `${Area}/${string}`;

/** What a host does about a fault: refuses the whole package, or loads it without one part. */
export type HostEffect = 'reject' | 'skip';

/** A cheap reference into a file. It becomes a line and column only if a finding needs one. */
export interface Place {
  /** Relative to the target's folder, with `/`. It may climb out with `../`, to a marketplace for one. */
  readonly file: string;
  /** JSON pointer into a JSON, JSONC or TOML file. A pointer to nothing resolves to its nearest parent. */
  readonly pointer?: string;
  /** Mark the key at `pointer` instead of its value. */
  readonly key?: boolean;
  /** UTF-16 offset into the decoded text, without its byte-order mark. */
  readonly offset?: number;
  readonly length?: number;
  readonly line?: number;
}

/** Lines and columns count from 1; `endColumn` is one past the last character. */
export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
  /** The source line, redacted. A long line is cut to a window that starts at column `snippetColumn`. */
  readonly snippet?: string;
  readonly snippetColumn?: number;
}

/** One certain change to a file. Lines and columns as in `Location`. */
export type FileEdit =
  | {
      readonly kind: 'replace';
      readonly line: number;
      readonly column: number;
      readonly endLine: number;
      readonly endColumn: number;
      readonly text: string;
    }
  | { readonly kind: 'remove-bom' | 'unix-line-ends' | 'make-executable' }
  /** `name` is the new one, in the same folder. */
  | { readonly kind: 'rename'; readonly name: string };

export interface Finding extends Partial<Location> {
  readonly rule: RuleId;
  readonly severity: Severity;
  /** The rule's own severity, when the configuration changed it. */
  readonly originalSeverity?: Severity;
  readonly message: string;
  readonly fix?: string;
  /** What `check --fix` does about it. Each `file` is spelt like the finding's. */
  readonly edits?: readonly (FileEdit & { readonly file: string })[];
  /** Quoted lines that support the message, such as the server's last words. Redacted. */
  readonly detail?: readonly string[];
  /** The `path` of the target that it belongs to. */
  readonly target: string;
  readonly server?: string;
  readonly hosts?: readonly HostId[];
  readonly effect?: HostEffect;
  /** Survives moved lines and reworded messages. */
  readonly fingerprint: string;
}

/** A finding that does not count, and why. */
export interface WaivedFinding extends Finding {
  readonly waiver: {
    readonly by: 'waiver' | 'baseline' | 'config';
    readonly reason: string;
    readonly expires?: string;
  };
}

export type NotCheckedCode =
  /** `check` or `--no-run`. */
  | 'not-run'
  | 'other-areas'
  | 'ignored'
  | 'unreadable-target'
  | 'unscanned-files'
  | 'missing-facts'
  | 'advisories'
  | 'server-not-started'
  /** A host would not start the server, for a fault in its files. */
  | 'server-rejected'
  /** A manifest could not be parsed, and that error was set aside. */
  | 'unread-file'
  /** It wants a key, a login, a file or an argument that cannot be made up. */
  | 'needs-configuration'
  /** It wants the network, or a service such as a database. */
  | 'needs-network'
  /** It wants a program, or a newer runtime, that the sandbox lacks. */
  | 'needs-program'
  | 'not-built'
  /** Copies that no manifest lists, so that no user gets them. */
  | 'unlisted'
  /** A host loads files that plugproof does not judge. */
  | 'unjudged-files'
  | 'hooks-not-run'
  | 'install-script-not-run'
  | 'checks-not-made'
  | 'transport'
  | 'tools-not-listed'
  | 'tools-not-called'
  | 'call-not-judged'
  | 'no-such-tool'
  | 'traffic-blocked'
  /** Requests got canned or replayed replies. */
  | 'upstream-simulated'
  | 'sandbox-unverified'
  | 'not-observed'
  | 'record-cut-short'
  | 'not-compared'
  /** There is no older release to compare with. */
  | 'first-release'
  /** A key of `packages` in the configuration names no package. */
  | 'unmatched-glob'
  | 'not-judged'
  | 'signature-unverified'
  | 'missing-shards';

export interface NotChecked {
  /** The kind of gap, for programs to branch on. Reports of plugproof 0.1 have none. */
  readonly code?: NotCheckedCode;
  readonly what: string;
  readonly reason: string;
  /** It was asked for, so the verdict is `incomplete` at best. */
  readonly required?: boolean;
  readonly target?: string;
  readonly server?: string;
  readonly area?: Area;
}

/** What `explain`, SARIF and the rule reference say about a rule. */
export interface RuleInfo {
  readonly id: RuleId;
  readonly severity: Severity;
  readonly summary: string;
  readonly why: string;
  readonly fix: string;
}

export const areaOf = (rule: RuleId): Area => rule.slice(0, rule.indexOf('/')) as Area;
