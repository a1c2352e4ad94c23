import type { Changes } from './changes.ts';
import type { ComingRelease } from './coming-release.ts';
import type { Area, Finding, NotChecked, RuleId, RuleInfo, WaivedFinding } from './finding.ts';
import type { Fixes } from './fixes.ts';
import type { HookReport } from './hook-report.ts';
import type { HostId } from './hosts.ts';
import type { RunReport } from './run-report.ts';
import type { InstallScriptReport } from './script-report.ts';
import type { ServerReport } from './server-report.ts';

export type Verdict = 'pass' | 'fail' | 'refused' | 'incomplete';
export type Decision = 'allow' | 'review' | 'sandbox-required' | 'deny';

export interface AreaStatus {
  readonly area: Area;
  readonly status: 'pass' | 'warn' | 'fail' | 'incomplete' | 'not-checked';
  readonly errors: number;
  readonly warnings: number;
  readonly notes: number;
}

export interface HostSupport {
  readonly host: HostId;
  readonly status: 'loads' | 'partial' | 'does-not-load' | 'not-checked';
  /** The package is meant for this host, so its faults there count towards the verdict. */
  readonly targeted: boolean;
  readonly reasons: readonly string[];
}

export interface Trust {
  readonly score: number;
  readonly deductions: readonly { readonly rule: RuleId; readonly count: number; readonly points: number }[];
}

/** The first 128 bits of each file's SHA-256, by path. In a long list, `PATH/` stands for all the files of a folder. */
export type FileDigests = Readonly<Record<string, string>>;

/** A shipped file that a hook or an install script runs. */
export interface ScriptFile {
  readonly runBy: 'hook' | 'install-script';
  /** No command names it: another script loads it. */
  readonly indirect?: boolean;
  readonly digest: string;
  /** Redacted. Absent for a binary file, and past the limit on kept text. */
  readonly text?: string;
}

/** What a package brings along, kept so that two releases can be compared. Only a gate records the optional keys. */
export interface Inventory {
  readonly skills: readonly string[];
  /** `Event: command`. */
  readonly hooks: readonly string[];
  readonly installScripts: Readonly<Record<string, string>>;
  readonly dependencies: Readonly<Record<string, string>>;
  readonly origin?: 'folder' | 'archive' | 'registry';
  /** The version of its package in a registry, where a plugin in the same folder has another. */
  readonly packageVersion?: string;
  /** What its archive holds, or would hold. */
  readonly files?: FileDigests;
  /** What a host copies from its folder. */
  readonly folderFiles?: FileDigests;
  readonly scripts?: Readonly<Record<string, ScriptFile>>;
  /** What the folder declares in files that its archive would not hold. */
  readonly checkoutOnly?: Readonly<Record<'files' | 'servers' | 'skills' | 'hooks', readonly string[]>>;
  /** The versions of each package that was installed with it. */
  readonly installed?: Readonly<Record<string, readonly string[]>>;
}

export interface TargetReport {
  readonly name: string;
  readonly version?: string;
  /** Relative to the working folder, or the argument as typed for `npm:` and URLs. Unique within a report. */
  readonly path: string;
  /** For a git source: the commit that was judged. */
  readonly commit?: string;
  /** Present when a release tool has yet to set the version. */
  readonly coming?: ComingRelease;
  /** The files in which `--as-version` filled in the version. */
  readonly stamped?: readonly string[];
  readonly formats: readonly string[];
  readonly verdict: Verdict;
  readonly areas: readonly AreaStatus[];
  readonly compatibility: readonly HostSupport[];
  readonly trust?: Trust;
  readonly inventory?: Inventory;
  readonly servers: readonly ServerReport[];
  readonly hooks?: readonly HookReport[];
  readonly installScripts?: readonly InstallScriptReport[];
  readonly changes?: Changes;
  /** The scenario that the configuration gives to this package. */
  readonly scenario?: RunReport;
}

export interface PlanRecord {
  /** Present when it was needed: for an approval, for evidence or for the audit log. */
  readonly digest?: string;
  readonly decision: Decision;
  readonly approval: 'not-needed' | 'flags' | 'digest' | 'remembered' | 'missing' | 'stale';
  readonly admitted: boolean;
  readonly reasons: readonly string[];
}

export interface Report {
  readonly formatVersion: 1;
  readonly tool: { readonly name: 'plugproof'; readonly version: string };
  readonly command: 'check' | 'gate' | 'diff';
  readonly verdict: Verdict;
  readonly failOn: 'error' | 'warning';
  readonly findings: readonly Finding[];
  readonly waived: readonly WaivedFinding[];
  readonly notChecked: readonly NotChecked[];
  readonly targets: readonly TargetReport[];
  /** The rules that the findings name, so that a saved report explains itself. */
  readonly rules: readonly RuleInfo[];
  readonly plan?: PlanRecord;
  readonly scenario?: RunReport;
  /** With `check --fix`. */
  readonly fixes?: Fixes;
  /** The areas that `--only` chose. */
  readonly only?: readonly Area[];
  readonly shard?: { readonly index: number; readonly count: number };
}
