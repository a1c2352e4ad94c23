type AuditEventType = "start" | "end" | "approval" | "refusal" | "launch" | "exit" | "egress-blocked" | "call" | "fetch" | "write" | "signature" | "model";
interface AuditHead { readonly session: string; readonly seq: number; readonly hash: string; }
interface AuditSink { record(type: AuditEventType, data: Readonly<Record<string, unknown>>): void; readonly file?: string; conceal?(secrets: readonly string[]): void; head?(): AuditHead; }
declare const NO_AUDIT: AuditSink;
type Enforcement = "enforced" | "best-effort" | "not-enforced";
interface SandboxRecord { readonly backend: string; readonly verified: boolean; readonly checks: readonly string[]; readonly network: "none" | "allow-list" | "unrestricted" | "unknown"; readonly allowedHosts?: readonly string[]; readonly limits: Readonly<Record<string, { readonly value: number; readonly enforcement: Enforcement; }>>; readonly image?: string; readonly runtime?: { readonly declared?: string; readonly detected?: string; }; }
type Coverage = "observed" | "partial" | "not-observed";
interface Behaviour { readonly channels: Readonly<Record<"network" | "writes" | "programs" | "credentials", Coverage>>; readonly network: readonly { readonly host: string; readonly port?: number; readonly allowed: boolean; readonly phase: string; }[]; readonly writes: readonly { readonly path: string; readonly outcome: "written" | "deleted" | "refused"; readonly phase: string; }[]; readonly programs: readonly { readonly program: string; readonly args: readonly string[]; readonly phase: string; }[]; readonly credentials: readonly { readonly path: string; readonly phase: string; }[]; readonly leaks: readonly { readonly path: string; readonly via: "output" | "host-name"; readonly phase: string; }[]; readonly truncated: boolean; }
declare const AREAS: readonly [ "manifest", "metadata", "packaging", "security", "dependencies", "compatibility", "protocol", "behaviour", "changes"
];
type Area = (typeof AREAS)[number];
declare const SEVERITIES: readonly [ "error", "warning", "note"
];
type Severity = (typeof SEVERITIES)[number];
declare const HOST_NAMES: { readonly codex: "Codex"; readonly "claude-code": "Claude Code"; readonly "claude-desktop": "Claude Desktop"; readonly cursor: "Cursor"; readonly vscode: "VS Code"; readonly cline: "Cline"; readonly windsurf: "Windsurf"; readonly "gemini-cli": "Gemini CLI"; };
type HostId = keyof typeof HOST_NAMES;
declare const HOST_IDS: readonly HostId[];
type RuleId = `${Area}/${string}`;
type HostEffect = "reject" | "skip";
interface Place { readonly file: string; readonly pointer?: string; readonly key?: boolean; readonly offset?: number; readonly length?: number; readonly line?: number; }
interface Location { readonly file: string; readonly line?: number; readonly column?: number; readonly endLine?: number; readonly endColumn?: number; readonly snippet?: string; readonly snippetColumn?: number; }
interface Finding extends Partial<Location> { readonly rule: RuleId; readonly severity: Severity; readonly originalSeverity?: Severity; readonly message: string; readonly fix?: string; readonly detail?: readonly string[]; readonly target: string; readonly server?: string; readonly hosts?: readonly HostId[]; readonly effect?: HostEffect; readonly fingerprint: string; }
interface NotChecked { readonly what: string; readonly reason: string; readonly required?: boolean; readonly target?: string; readonly server?: string; readonly area?: Area; }
interface RuleInfo { readonly id: RuleId; readonly severity: Severity; readonly summary: string; readonly why: string; readonly fix: string; }
declare const areaOf: (rule: RuleId) => Area;
type Bump = "none" | "patch" | "minor" | "major";
interface Change { readonly subject: "server" | "protocol" | "instructions" | "tool" | "prompt" | "resource" | "skill" | "hook" | "install-script" | "dependency" | "host" | "write" | "program" | "credential"; readonly name: string; readonly kind: "added" | "removed" | "breaking" | "compatible" | "annotation" | "wording" | "changed"; readonly needs: Bump; readonly risky?: boolean; readonly server?: string; readonly detail?: string; readonly before?: string; readonly after?: string; }
type ComparedFinding = Pick<Finding, "rule" | "severity" | "message" | "server">;
interface Changes { readonly from?: string; readonly to?: string; readonly needs: Bump; readonly needsVersion?: string; readonly announced?: boolean; readonly items: readonly Change[]; readonly newFindings: readonly ComparedFinding[]; readonly resolvedFindings: readonly ComparedFinding[]; readonly notCompared: readonly { readonly what: string; readonly reason: string; readonly required?: boolean; }[]; }
interface FileEntry { readonly path: string; readonly kind: "file" | "symlink" | "other"; readonly size: number; readonly executable: boolean; readonly linkTarget?: string; }
interface ReadOptions { readonly reuse?: Uint8Array; readonly limit?: number; }
interface Snapshot { readonly files: readonly FileEntry[]; entry(path: string): FileEntry | undefined; list(folder: string): readonly string[] | undefined; resolve(path: string): string | undefined; read(path: string, options?: ReadOptions): Uint8Array; leftOut(path: string): boolean; below(folder: string): Snapshot; }
declare const sha256: (data: string | Uint8Array) => string;
declare function digestOf(value: unknown): string;
declare function dirHash(snapshot: Snapshot): string;
declare const contentDigest: (snapshot: Snapshot) => string;
type ErrorCode = "usage" | "config" | "no-target" | "unreadable" | "malformed" | "limit" | "unavailable" | "refused" | "not-written" | "not-verified" | "aborted";
declare class PlugproofError extends Error { readonly name = "PlugproofError"; readonly code: ErrorCode; readonly hint: string | undefined; constructor(code: ErrorCode, message: string, options?: { readonly cause?: unknown; readonly hint?: string; }); }
declare const systemCode: (error: unknown) => string | undefined;
declare const reasonOf: (error: unknown) => string;
declare const tooLarge: (label: string, limit: number) => PlugproofError;
declare function readBounded(path: string, limit: number, label?: string): Buffer;
declare function readInto(path: string, buffer: Uint8Array): Uint8Array | undefined;
declare function writeAtomic(path: string, data: string | Uint8Array, { label, mode }?: { label?: string | undefined; mode?: number | undefined; }): void;
declare function globMatcher(globs: readonly string[]): (path: string) => boolean;
type JsonObject = Readonly<Record<string, unknown>>;
declare const isObject: (value: unknown) => value is JsonObject;
declare const toPointer: (...segments: readonly (string | number)[]) => string;
declare const fromPointer: (pointer: string) => string[];
declare const valueAt: (root: unknown, pointer: string) => unknown;
declare const nestsDeeper: (value: unknown, depth: number) => boolean;
declare function mapStrings<T>(value: T, change: (text: string) => string): T;
declare const PLACES: { readonly package: "<package>"; readonly project: "<project>"; readonly home: "<home>"; readonly data: "<data>"; };
declare const PLACEHOLDER_HOST = "placeholder.invalid";
declare const variableRef: (name: string) => string;
interface Variable { readonly name: string; readonly required: boolean; readonly secret?: boolean; readonly default?: string; readonly format?: "string" | "number" | "boolean" | "folder" | "file" | "url"; }
interface StdioLaunch { readonly kind: "stdio"; readonly command: string; readonly args: readonly string[]; readonly env: Readonly<Record<string, string>>; readonly cwd: string; readonly serves?: { readonly url: string; readonly transport: "streamable-http" | "sse"; }; }
interface BinLaunch { readonly kind: "bin"; readonly bin: string; readonly args: readonly string[]; readonly env: Readonly<Record<string, string>>; readonly serves?: StdioLaunch["serves"]; }
interface RemoteLaunch { readonly kind: "remote"; readonly url: string; readonly transport?: "streamable-http" | "sse" | "ws"; readonly headers: Readonly<Record<string, string>>; }
type Launch = StdioLaunch | BinLaunch | RemoteLaunch;
declare const INSTALL_SCRIPTS: readonly string[];
declare const LIMITS: { readonly documentBytes: number; readonly frontmatterBytes: number; readonly reportBytes: number; readonly fileBytes: number; readonly fileCount: 500000; readonly archiveBytes: number; readonly archiveExpandedBytes: number; readonly nesting: 128; readonly yamlAliases: 100; readonly lineBytes: number; readonly pages: 1000; };
declare function mapBounded<T, R>(items: readonly T[], bound: number, work: (item: T, index: number) => Promise<R>): Promise<R[]>;
declare const REDACTED = "[redacted]";
declare const redact: (text: string, secrets?: Iterable<string>) => string;
declare function redactDeep<T>(value: T, secrets?: readonly string[]): T;
interface Provenance { readonly server: string; readonly serverName?: string; readonly serverVersion?: string; readonly tool: string; readonly argsDigest: string; readonly resultDigest: string; readonly time: string; readonly sandbox?: Pick<SandboxRecord, "backend" | "verified">; }
interface Claim { readonly id: string; readonly args: unknown; readonly text: string; readonly truncated?: boolean; readonly isError?: boolean; readonly provenance: Provenance; }
interface Gap { readonly id: string; readonly server: string; readonly tool: string; readonly kind: "failed" | "empty" | "unavailable" | "invalid-arguments" | "refused" | "skipped"; readonly reason: string; }
interface Expectation { readonly id: string; readonly kind: "text" | "pattern" | "pointer" | "schema" | "error"; readonly status: "pass" | "fail"; readonly message: string; }
interface ModelUse { readonly name: string; readonly requests: number; readonly promptTokens: number; readonly completionTokens: number; }
interface RunReport { readonly formatVersion: 1; readonly command: "run" | "ask"; readonly title: string; readonly goal: string; readonly summary?: string; readonly verdict: "pass" | "fail" | "refused" | "incomplete"; readonly claims: readonly Claim[]; readonly gaps: readonly Gap[]; readonly expectations: readonly Expectation[]; readonly narrative?: string; readonly model?: ModelUse; readonly notes: readonly string[]; }
interface Tool { readonly name: string; readonly title?: string; readonly description?: string; readonly inputSchema?: unknown; readonly outputSchema?: unknown; readonly annotations?: Readonly<Record<string, unknown>>; }
interface Prompt { readonly name: string; readonly description?: string; readonly arguments?: readonly { readonly name: string; readonly description?: string; readonly required?: boolean; }[]; }
interface Resource { readonly uri: string; readonly name?: string; readonly description?: string; readonly mimeType?: string; }
interface ScorecardRow { readonly id: string; readonly kind: "method" | "check"; readonly title: string; readonly status: "pass" | "fail" | "not-checked"; readonly reason?: string; readonly revision?: string; readonly applies?: boolean; }
interface CallRecord { readonly kind: "tool" | "resource" | "prompt"; readonly name: string; readonly status: "pass" | "fail" | "not-checked"; readonly reason?: string; }
interface ServerReport { readonly name: string; readonly outcome: "probed" | "failed" | "not-started"; readonly reason?: string; readonly refused?: boolean; readonly hosts?: readonly HostId[]; readonly transport?: "stdio" | "streamable-http" | "sse"; readonly command?: readonly string[]; readonly url?: string; readonly sandbox?: SandboxRecord; readonly serverInfo?: { readonly name?: string; readonly version?: string; }; readonly instructions?: string; readonly protocolVersions: readonly string[]; readonly tools: readonly (Tool & { readonly tokens?: number; })[]; readonly tokens?: number; readonly prompts?: readonly Prompt[]; readonly resources?: readonly Resource[]; readonly resourceTemplates?: readonly Resource[]; readonly scorecard?: readonly ScorecardRow[]; readonly calls?: readonly CallRecord[]; readonly behaviour?: Behaviour; }
type Verdict = "pass" | "fail" | "refused" | "incomplete";
type Decision = "allow" | "review" | "sandbox-required" | "deny";
interface AreaStatus { readonly area: Area; readonly status: "pass" | "warn" | "fail" | "incomplete" | "not-checked"; readonly errors: number; readonly warnings: number; readonly notes: number; }
interface HostSupport { readonly host: HostId; readonly status: "loads" | "partial" | "does-not-load"; readonly targeted: boolean; readonly reasons: readonly string[]; }
interface Trust { readonly score: number; readonly deductions: readonly { readonly rule: RuleId; readonly count: number; readonly points: number; }[]; }
interface Inventory { readonly skills: readonly string[]; readonly hooks: readonly string[]; readonly installScripts: Readonly<Record<string, string>>; readonly dependencies: Readonly<Record<string, string>>; }
interface TargetReport { readonly name: string; readonly version?: string; readonly path: string; readonly formats: readonly string[]; readonly verdict: Verdict; readonly areas: readonly AreaStatus[]; readonly compatibility: readonly HostSupport[]; readonly trust?: Trust; readonly inventory?: Inventory; readonly servers: readonly ServerReport[]; readonly changes?: Changes; }
interface WaivedFinding extends Finding { readonly waiver: { readonly by: "waiver" | "baseline" | "config"; readonly reason: string; readonly expires?: string; }; }
interface PlanRecord { readonly digest?: string; readonly decision: Decision; readonly approval: "not-needed" | "flags" | "digest" | "remembered" | "missing" | "stale"; readonly admitted: boolean; readonly reasons: readonly string[]; }
interface Report { readonly formatVersion: 1; readonly tool: { readonly name: "plugproof"; readonly version: string; }; readonly command: "check" | "gate" | "diff"; readonly verdict: Verdict; readonly failOn: "error" | "warning"; readonly findings: readonly Finding[]; readonly waived: readonly WaivedFinding[]; readonly notChecked: readonly NotChecked[]; readonly targets: readonly TargetReport[]; readonly rules: readonly RuleInfo[]; readonly plan?: PlanRecord; readonly scenario?: RunReport; readonly shard?: { readonly index: number; readonly count: number; }; }
declare function isSecretName(name: string): boolean;
declare const isPlaceholder: (value: string) => boolean;
declare function looksRandom(value: string): boolean;
interface SecretMatch { readonly kind: string; readonly offset: number; readonly length: number; readonly by: "shape" | "name" | "url"; readonly doubt?: "placeholder" | "made-up" | "ambiguous"; }
declare function findSecrets(text: string): SecretMatch[];
declare const isNamedSecret: (name: string, value: string) => boolean;
declare function suggest(word: string, known: Iterable<string>): string | undefined;
type Encoding = "utf-8" | "utf-8-bom" | "utf-16le" | "utf-16be";
interface DecodedText { readonly text: string; readonly encoding: Encoding; }
declare function decodeText(bytes: Uint8Array): DecodedText;
declare function encodeText({ text, encoding }: DecodedText): Uint8Array;
declare const printable: (text: string) => string;
declare const truncate: (text: string, length: number) => string;
declare const plural: (count: number, noun: string, many?: string) => string;
declare const compareText: (a: string, b: string) => number;
declare const literalPattern: (text: string) => string;
export { AREAS, type Area, type AreaStatus, type AuditEventType, type AuditHead, type AuditSink, type Behaviour, type BinLaunch, type Bump, type CallRecord, type Change, type Changes, type Claim, type ComparedFinding, type Coverage, type Decision, type DecodedText, type Encoding, type Enforcement, type ErrorCode, type Expectation, type FileEntry, type Finding, type Gap, HOST_IDS, HOST_NAMES, type HostEffect, type HostId, type HostSupport, INSTALL_SCRIPTS, type Inventory, type JsonObject, LIMITS, type Launch, type Location, type ModelUse, NO_AUDIT, type NotChecked, PLACEHOLDER_HOST, PLACES, type Place, type PlanRecord, PlugproofError, type Prompt, type Provenance, REDACTED, type ReadOptions, type RemoteLaunch, type Report, type Resource, type RuleId, type RuleInfo, type RunReport, SEVERITIES, type SandboxRecord, type ScorecardRow, type SecretMatch, type ServerReport, type Severity, type Snapshot, type StdioLaunch, type TargetReport, type Tool, type Trust, type Variable, type Verdict, type WaivedFinding, areaOf, compareText, contentDigest, decodeText, digestOf, dirHash, encodeText, findSecrets, fromPointer, globMatcher, isNamedSecret, isObject, isPlaceholder, isSecretName, literalPattern, looksRandom, mapBounded, mapStrings, nestsDeeper, plural, printable, readBounded, readInto, reasonOf, redact, redactDeep, sha256, suggest, systemCode, toPointer, tooLarge, truncate, valueAt, variableRef, writeAtomic };
