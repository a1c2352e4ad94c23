import { Changes, HostId, Behaviour, Place, Severity, HostEffect, RuleInfo, Snapshot, Finding, Area, TargetReport, NotChecked, Tool, Trust } from "./core.js";
import { Target, Server } from "./manifest-schema.js";
import { Observation } from "./runtime-probe.js";
import { Outcome } from "./sandbox-launch.js";
interface Facts { readonly target: Target; readonly git: GitFacts; readonly since: SinceFacts; readonly advisories: readonly Advisory[]; readonly changes: Changes; readonly failedInstall: { readonly reason: string; readonly detail: readonly string[]; }; readonly server: Server & { readonly hosts: readonly HostId[]; }; readonly probe: Observation; readonly processes: readonly ProcessFacts[]; readonly behaviour: Behaviour; readonly permissions: Permissions; readonly circumstances: Circumstances; readonly waivers: readonly LapsedWaiver[]; readonly trust: { readonly score: number; readonly minimum: number; }; }
interface Circumstances { readonly viaBin: boolean; readonly skippedScripts: readonly string[]; readonly madeUp: readonly string[]; readonly given: readonly string[]; readonly credentialsSent: boolean; readonly listening: readonly number[]; readonly offline: boolean; }
interface LapsedWaiver { readonly at: Place; readonly subject: string; readonly expired?: string; readonly sure?: boolean; }
interface GitFacts { readonly tags: readonly string[]; readonly packages: number; readonly dirty?: boolean; }
interface SinceFacts { readonly ref: string; readonly changed: readonly string[]; readonly before: ReadonlyMap<string, string>; }
interface Advisory { readonly name: string; readonly version: string; readonly severity: "info" | "low" | "moderate" | "high" | "critical"; readonly id: string; readonly title: string; readonly url?: string; }
interface ProcessFacts extends Omit<Outcome, "behaviour"> { readonly limits: Readonly<Record<string, { readonly value: number; }>>; }
interface Permissions { readonly hosts?: readonly string[]; readonly writes?: readonly string[]; readonly programs?: readonly string[]; readonly credentials?: readonly string[]; }
interface Hit { readonly message: string; readonly at?: Place; readonly severity?: Severity; readonly fix?: string; readonly detail?: readonly string[]; readonly server?: string; readonly hosts?: readonly HostId[]; readonly effect?: HostEffect; readonly key?: string; readonly secret?: boolean; }
interface Rule<Need extends keyof Facts = keyof Facts> extends RuleInfo { readonly needs: readonly Need[]; check(facts: Pick<Facts, Need> & Partial<Facts>): Iterable<Hit>; }
declare const defineRule: <Need extends keyof Facts>(rule: Rule<Need>) => Rule;
interface Scope { readonly path: string; readonly identity?: string; readonly folder?: string; readonly secrets?: readonly string[]; readonly files?: Snapshot; }
declare function applyRules(rules: readonly Rule[], facts: Partial<Facts>, scope: Scope): Finding[];
declare const STATIC_AREAS: readonly Area[];
declare const staticRules: readonly Rule[];
declare const loadLiveRules: () => Promise<readonly Rule[]>;
declare const loadChangeRules: () => Promise<readonly Rule[]>;
declare const loadAllRules: () => Promise<readonly Rule[]>;
interface Release { readonly target: TargetReport; readonly findings: readonly Finding[]; readonly waived: readonly Finding[]; readonly notChecked: readonly NotChecked[]; }
interface Paired<T> { readonly both: readonly (readonly [ T, T ])[]; readonly removed: readonly T[]; readonly added: readonly T[]; }
declare function pairTargets(before: readonly TargetReport[], after: readonly TargetReport[]): Paired<TargetReport>;
declare function compareTargets(old: Release, next: Release): Changes;
declare const __targets_ts_compareTargets: typeof compareTargets;
declare const __targets_ts_pairTargets: typeof pairTargets;
declare namespace __targets_ts { export { __targets_ts_compareTargets as compareTargets, __targets_ts_pairTargets as pairTargets }; }
declare const loadComparison: () => Promise<typeof __targets_ts>;
declare function estimateTokens({ name, description, inputSchema }: Tool): number;
type RunFacts = Pick<Facts, "probe" | "processes" | "circumstances"> & Partial<Pick<Facts, "behaviour" | "target">>;
declare function blockedStart(facts: RunFacts): string | undefined;
declare function lastWords(stderr: ProcessFacts["stderr"]): string[];
interface Span { readonly offset: number; readonly length: number; }
interface Danger extends Span { readonly kind: "download" | "encoded"; }
interface FileSecret { readonly kind: string; readonly severity: "error" | "warning"; readonly offset: number; readonly value: string; }
interface Hidden extends Span { readonly kind: "tags" | "run" | "override" | "direction" | "split"; readonly severity: "error" | "warning"; readonly description: string; }
interface Steering extends Span { readonly description: string; }
type Trigger = "unasked" | "script" | "prose";
type In<T> = T & { readonly file: string; };
interface FileScan { readonly secrets: In<FileSecret>[]; readonly hidden: In<Hidden>[]; readonly concealment: In<Span>[]; readonly steering: In<Steering>[]; readonly dangers: In<Danger & { readonly trigger: Trigger; }>[]; }
interface Scan extends FileScan { readonly unread: { readonly file: string; readonly reason: string; }[]; readonly holders: Map<string, Snapshot>; }
declare function scanOf(target: Target, screened?: (path: string) => number): Scan;
declare function screenFile(path: string, bytes: Uint8Array): number;
declare function trustScore(findings: readonly Pick<Finding, "rule" | "severity">[]): Trust;
declare const explainsFailedStart: (finding: Finding) => boolean;
declare const stopsServer: (finding: Finding) => boolean;
declare const forbidsLaunch: (finding: Finding) => boolean;
export { type Advisory, type Circumstances, type Facts, type GitFacts, type Hit, type LapsedWaiver, type Permissions, type ProcessFacts, type Release, type Rule, STATIC_AREAS, type Scope, type SinceFacts, applyRules, blockedStart, defineRule, estimateTokens, explainsFailedStart, forbidsLaunch, lastWords, loadAllRules, loadChangeRules, loadComparison, loadLiveRules, scanOf as scanFiles, screenFile, staticRules, stopsServer, trustScore };
