import type { Changes } from './changes.ts';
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

/** What a package brings along, kept so that two releases can be compared. */
export interface Inventory {
  readonly skills: readonly string[];
  /** `Event: command`. */
  readonly hooks: readonly string[];
  readonly installScripts: Readonly<Record<string, string>>;
  readonly dependencies: Readonly<Record<string, string>>;
}

export interface TargetReport {
  readonly name: string;
  readonly version?: string;
  /** Relative to the working folder, or the argument as typed for `npm:` and URLs. Unique within a report. */
  readonly path: string;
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
