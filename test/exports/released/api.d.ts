import { AuditSink, RunReport, HostId, Area, Report, JsonObject, Tool, PlanRecord, NotChecked, RuleInfo } from "./core.js";
export { AREAS, ErrorCode, Finding, HOST_IDS, NotChecked, PlugproofError, Report, RuleInfo, RunReport, ServerReport, TargetReport, Verdict, plural, printable, reasonOf, suggest } from "./core.js";
import { Plan, ServerPlan } from "./policy.js";
export { EXIT_CODES } from "./policy.js";
import { RunFormat, RenderOptions } from "./report.js";
export { FORMATS, Format, RUN_FORMATS, RenderOptions, defuseCommands, render, renderRun, toJson } from "./report.js";
import { Request } from "./runner.js";
import { ConfigServer } from "./manifest-schema.js";
import { Surroundings, BackendTrial, BackendName } from "./sandbox-launch.js";
import { KeyType, Check, Statement } from "./evidence-signing.js";
import { SyncPlan } from "./metadata-sync.js";
type ProgressEvent = { readonly type: "step"; readonly message: string; readonly target?: string; readonly server?: string; } | { readonly type: "transcript"; readonly server: string; readonly direction: "sent" | "received"; readonly line: string; };
interface CommonOptions { readonly cwd?: string; readonly env?: Readonly<Record<string, string | undefined>>; readonly signal?: AbortSignal; readonly onProgress?: (event: ProgressEvent) => void; readonly audit?: string | AuditSink; readonly auditPayloads?: boolean; readonly now?: () => Date; }
interface OutputOptions { readonly format?: string; readonly output?: readonly string[]; }
interface OutputFailure { readonly file: string; readonly reason: string; }
interface RunResult { readonly report: RunReport; readonly format: RunFormat; readonly written: readonly string[]; readonly notWritten: readonly OutputFailure[]; }
interface Screening { readonly root: string; readonly paths: string; readonly marks: Uint8Array; }
declare function screenFiles({ root, paths, marks }: Screening): void;
declare const BACKENDS: readonly [ "auto", "bubblewrap", "unshare", "docker", "podman", "seatbelt", "custom", "none"
];
interface ConfigOptions { readonly config?: string | false; }
interface TargetOptions extends ConfigOptions { readonly targets?: readonly string[]; readonly command?: readonly string[]; readonly servers?: Readonly<Record<string, ConfigServer>>; readonly hosts?: readonly HostId[]; readonly bin?: string; readonly installed?: boolean; readonly written?: readonly string[]; readonly shard?: { readonly index: number; readonly count: number; }; }
interface CheckOptions extends TargetOptions { readonly only?: readonly Area[]; readonly failOn?: "error" | "warning"; readonly minTrust?: number; readonly baseline?: string; readonly since?: string; readonly online?: boolean; readonly startScreening?: (screening: Screening) => () => void; readonly prepareScreening?: () => void; }
interface LaunchOptions extends TargetOptions { readonly sandbox?: (typeof BACKENDS)[number]; readonly image?: string; readonly serverEnv?: readonly string[]; readonly args?: readonly string[]; readonly serves?: string; readonly allowHosts?: readonly string[]; readonly headers?: readonly string[]; readonly call?: readonly string[]; readonly approve?: string; readonly requireApproval?: boolean; readonly inPlace?: boolean; readonly observe?: boolean; readonly transcript?: boolean; readonly timeout?: number; }
interface ModelOptions { readonly modelUrl?: string; readonly model?: string; readonly modelKeyEnv?: string; readonly allowHosts?: readonly string[]; }
interface AskOptions extends CommonOptions, LaunchOptions, OutputOptions, ModelOptions { readonly goal: string; readonly rounds?: number; readonly dryRun?: boolean; }
type AskResult = { readonly request: Request; } & (RunResult | { readonly report?: undefined; });
interface DiffOptions extends Omit<LaunchOptions, "targets" | "command" | "servers" | "serves" | "installed" | "shard">, Pick<CheckOptions, "failOn"> { readonly old: string; readonly new: string; }
interface DoctorOptions { readonly image?: string; }
interface DoctorReport { readonly formatVersion: 1; readonly version: string; readonly node: string; readonly platform: string; readonly surroundings: Surroundings; readonly backends: readonly BackendTrial[]; readonly auto?: BackendName; }
interface SigningOptions { readonly sign?: string; readonly signEnv?: string; readonly evidence?: string; readonly allowDirty?: boolean; readonly allowUntagged?: boolean; }
interface GateOptions extends CheckOptions, LaunchOptions, SigningOptions { readonly run?: boolean; readonly scenario?: string; readonly against?: string; readonly pack?: string; readonly onReport?: (report: Report) => void; }
interface ImportOptions extends Pick<LaunchOptions, "sandbox" | "image" | "serverEnv" | "allowHosts" | "timeout"> { readonly source: string; readonly tools?: readonly string[]; readonly discoverTools?: boolean; readonly registrySource?: "remote" | "package"; readonly variant?: number; readonly name?: string; readonly set?: readonly string[]; readonly apply?: boolean; readonly config?: string; readonly clients?: readonly HostId[]; readonly scope?: "project" | "user"; }
interface ImportResult { readonly formatVersion: 1; readonly name: string; readonly server: ConfigServer; readonly variables: readonly string[]; readonly notes: readonly string[]; readonly clients: readonly { readonly host: HostId; readonly file: string; readonly entry: JsonObject; readonly text: string; }[]; readonly tools?: readonly Pick<Tool, "name" | "description" | "annotations">[]; readonly written: readonly string[]; }
interface InitOptions { readonly ci?: boolean; readonly action?: string; }
interface InitResult { readonly files: readonly { readonly file: string; readonly outcome: "written" | "kept"; }[]; readonly todo: readonly string[]; }
interface KeygenOptions extends CommonOptions { readonly out: string; readonly type?: KeyType; }
interface KeygenResult { readonly privateKeyFile: string; readonly publicKeyFile: string; readonly fingerprint: string; }
interface PlanOptions extends LaunchOptions { readonly accept?: boolean; readonly scenario?: string; }
interface PlannedServer extends Omit<ServerPlan, "launch" | "variables" | "values" | "callsWithheld"> { readonly command?: readonly string[]; readonly url?: string; readonly cwd?: string; readonly env: readonly string[]; readonly headers: readonly string[]; }
interface PlanReport extends Omit<Plan, "servers">, Pick<PlanRecord, "approval" | "admitted"> { readonly servers: readonly PlannedServer[]; readonly notChecked: readonly NotChecked[]; }
interface ReportOptions { readonly files: readonly string[]; }
interface RunOptions extends CommonOptions, LaunchOptions, OutputOptions { readonly request: string | Request; }
interface SyncOptions { readonly dir?: string; readonly to?: string; readonly write?: boolean; }
interface SyncedFile { readonly file: string; readonly lines: readonly { readonly line: number; readonly before: string; readonly after: string; }[]; }
interface SyncResult { readonly formatVersion: 1; readonly packages: number; readonly files: readonly SyncedFile[]; readonly manual: SyncPlan["manual"]; readonly written: boolean; }
interface VerifyOptions extends Omit<CommonOptions, "audit" | "auditPayloads"> { readonly evidence?: string; readonly key?: string; readonly targets?: readonly string[]; readonly requireSandbox?: boolean; readonly requireRuntime?: boolean | string; readonly maxAge?: string; readonly audit?: string; }
interface Verification { readonly formatVersion: 1; readonly verdict: "pass" | "fail" | "incomplete"; readonly checks: readonly Check[]; readonly statement?: Statement; }
declare const check: (options?: CheckOptions & CommonOptions) => Promise<Report>;
declare const gate: (options?: GateOptions & CommonOptions) => Promise<Report>;
declare const plan: (options?: PlanOptions & CommonOptions) => Promise<PlanReport>;
declare const keygen: (options: KeygenOptions) => Promise<KeygenResult>;
declare const verify: (options: VerifyOptions) => Promise<Verification>;
declare const sync: (options?: SyncOptions & CommonOptions) => Promise<SyncResult>;
declare const diff: (options: DiffOptions & CommonOptions) => Promise<Report>;
declare const importServer: (options: ImportOptions & CommonOptions) => Promise<ImportResult>;
declare const run: (options: RunOptions) => Promise<RunResult>;
declare const ask: (options: AskOptions) => Promise<AskResult>;
declare const report: (options: ReportOptions & CommonOptions) => Promise<Report>;
declare const init: (options?: InitOptions & CommonOptions) => Promise<InitResult>;
declare const doctor: (options?: DoctorOptions & CommonOptions) => Promise<DoctorReport>;
declare const explain: (options?: { readonly rule?: string; } & Pick<CommonOptions, "signal">) => Promise<RuleInfo[]>;
interface DeliverOptions extends OutputOptions, Pick<RenderOptions, "color" | "width" | "verbose"> { }
interface Delivery { readonly report: Report; readonly stdout: string | Uint8Array; readonly failures: readonly OutputFailure[]; }
declare function deliver(command: string, options: DeliverOptions & CommonOptions, produce: (common: CommonOptions) => Promise<Report>): Promise<Delivery>;
declare const VERSION: string;
export { type AskOptions, type AskResult, BACKENDS, type CheckOptions, type CommonOptions, type DiffOptions, type DoctorOptions, type DoctorReport, type GateOptions, type ImportOptions, type ImportResult, type InitOptions, type InitResult, type KeygenOptions, type KeygenResult, type LaunchOptions, type OutputFailure, type PlanOptions, type PlanReport, type PlannedServer, type ProgressEvent, type ReportOptions, type RunOptions, type RunResult, type Screening, type SyncOptions, type SyncResult, type SyncedFile, VERSION, type Verification, type VerifyOptions, ask, check, deliver, diff, doctor, explain, gate, importServer, init, keygen, plan, report, run, screenFiles, sync, verify };
