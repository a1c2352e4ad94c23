import { HostId, Launch, Variable, Decision, PlanRecord, Report, TargetReport, AreaStatus, RuleInfo, Finding, NotChecked, Verdict, Severity, WaivedFinding } from "./core.js";
import { BackendName, Limits } from "./sandbox-launch.js";
type Origin = "flag" | "file";
interface Grant<T> { readonly value: T; readonly from: Origin; }
type Calls = "none" | "read-only" | "all" | readonly string[];
interface SandboxRequest { readonly backend: Grant<BackendName | "auto">; readonly image?: Grant<string>; readonly runtime?: string; readonly limits: Limits; readonly observe: boolean; }
interface ServerRequest { readonly target: string; readonly name: string; readonly hosts: readonly HostId[]; readonly launch: Launch; readonly variables: readonly Variable[]; readonly mounts: readonly string[]; readonly values: Readonly<Record<string, string>>; readonly secrets: readonly Grant<string>[]; readonly allowHosts: readonly Grant<string>[]; readonly calls?: Grant<Calls>; readonly allowedTools?: Grant<"all" | readonly string[]>; readonly objections: readonly string[]; }
interface ServerPlan extends Omit<ServerRequest, "secrets" | "allowHosts" | "calls" | "allowedTools" | "objections"> { readonly secrets: readonly string[]; readonly network: readonly string[]; readonly calls: Calls; readonly allowedTools: "all" | readonly string[]; readonly callsWithheld: boolean; readonly risk: "low" | "medium" | "high"; readonly decision: Decision; readonly reasons: readonly string[]; readonly code?: string; readonly digest?: string; }
interface Plan { readonly formatVersion: 1; readonly digest?: string; readonly decision: Decision; readonly sandbox: { readonly backend: BackendName | "auto"; readonly image?: string; readonly runtime?: string; readonly limits: Limits; readonly observe: boolean; }; readonly servers: readonly ServerPlan[]; }
interface Code { readonly digest?: string; readonly portable?: (text: string) => string; }
declare function sealPlan(plan: Plan, code: readonly Code[]): Plan;
declare const admitted: unique symbol;
interface Admitted { readonly [admitted]: true; readonly server: ServerPlan; readonly sandbox: Plan["sandbox"]; }
interface Approval { readonly digest?: string; readonly remembered?: ReadonlySet<string>; readonly required?: boolean; }
interface Admission { readonly record: PlanRecord; readonly servers: readonly (Admitted | { readonly refusal: string; })[]; }
type InUse = (server: ServerPlan) => boolean;
declare const needsDigest: (plan: Plan, approval: Approval, inUse?: InUse) => boolean;
declare function admit(plan: Plan, approval: Approval, inUse?: InUse): Admission;
interface Draft extends Omit<Report, "formatVersion" | "verdict" | "targets"> { readonly targets: readonly DraftTarget[]; }
interface DraftTarget extends Omit<TargetReport, "verdict" | "areas"> { readonly areas: readonly (Pick<AreaStatus, "area"> & Partial<AreaStatus>)[]; }
declare function assembleReport(draft: Draft): Report;
declare const describeRule: ({ id, severity, summary, why, fix }: RuleInfo) => RuleInfo;
interface Policy { readonly requireSandbox?: boolean; }
declare function buildPlan(requests: readonly ServerRequest[], sandbox: SandboxRequest, policy?: Policy): Plan;
interface Grounds { readonly findings: readonly Pick<Finding, "severity">[]; readonly notChecked: readonly NotChecked[]; readonly failOn: "error" | "warning"; readonly refused?: boolean; readonly others?: readonly (Verdict | undefined)[]; }
declare function decide({ findings, notChecked, failOn, refused, others }: Grounds): Verdict;
declare const EXIT_CODES: { readonly pass: 0; readonly fail: 1; readonly refused: 3; readonly incomplete: 4; };
interface Waiver { readonly fingerprint?: string; readonly rule?: string; readonly file?: string; readonly target?: string; readonly server?: string; readonly reason: string; readonly expires?: string; }
interface Leniency { readonly rules?: Readonly<Record<string, Severity | "off">>; readonly ignore?: readonly string[]; readonly waivers?: readonly Waiver[]; readonly baseline?: readonly Pick<Finding, "fingerprint" | "severity">[]; readonly today: string; }
interface Sifted { readonly findings: readonly Finding[]; readonly waived: readonly WaivedFinding[]; }
interface Sieve { sift(findings: readonly Finding[]): Sifted; lapsed(): { readonly expired: readonly number[]; readonly unused: readonly number[]; }; }
declare function createSieve({ rules, ignore, waivers, baseline, today }: Leniency): Sieve;
export { type Admission, type Admitted, type Approval, type Calls, type Code, type Draft, type DraftTarget, EXIT_CODES, type Grant, type Grounds, type Leniency, type Origin, type Plan, type Policy, type SandboxRequest, type ServerPlan, type ServerRequest, type Sieve, type Sifted, type Waiver, admit, assembleReport, buildPlan, createSieve, decide, describeRule, needsDigest, sealPlan };
