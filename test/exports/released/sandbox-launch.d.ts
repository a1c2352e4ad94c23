import { Writable, Readable, Duplex } from "node:stream";
type BackendName = "bubblewrap" | "unshare" | "docker" | "podman" | "seatbelt" | "custom" | "none";
interface Scratch { readonly home: string; readonly tmp: string; readonly work: string; }
interface Command { readonly command: string; readonly args?: readonly string[]; readonly env?: Readonly<Record<string, string>>; readonly cwd?: string; }
interface Limits { readonly memoryBytes: number; readonly processes: number; readonly scratchBytes: number; readonly cpus: number; }
interface LaunchOptions extends Command { readonly backend?: BackendName | "auto"; readonly mounts?: readonly string[]; readonly withScratch?: (scratch: Scratch) => Partial<Command>; readonly limits?: Partial<Limits>; readonly allowHosts?: readonly string[]; readonly observe?: boolean; readonly image?: string; readonly runtime?: string; readonly inbound?: boolean; readonly hostEnv?: Readonly<Record<string, string | undefined>>; readonly timeoutMs?: number; readonly signal?: AbortSignal; }
type Enforcement = "enforced" | "best-effort" | "not-enforced";
interface Receipt { readonly backend: BackendName; readonly verified: boolean; readonly checks: readonly string[]; readonly network: "none" | "allow-list" | "unrestricted" | "unknown"; readonly allowedHosts?: readonly string[]; readonly limits: Readonly<Record<keyof Limits, { readonly value: number; readonly enforcement: Enforcement; }>>; readonly image?: string; readonly runtime?: { readonly declared?: string; readonly detected?: string; }; }
type Coverage = "observed" | "partial" | "not-observed";
interface Behaviour { readonly channels: Readonly<Record<"network" | "writes" | "programs" | "credentials", Coverage>>; readonly network: readonly { readonly host: string; readonly port?: number; readonly allowed: boolean; readonly phase: string; }[]; readonly writes: readonly { readonly path: string; readonly outcome: "written" | "deleted" | "refused"; readonly phase: string; }[]; readonly programs: readonly { readonly program: string; readonly args: readonly string[]; readonly phase: string; }[]; readonly credentials: readonly { readonly path: string; readonly phase: string; }[]; readonly leaks: readonly { readonly path: string; readonly via: "output" | "host-name"; readonly phase: string; }[]; readonly truncated: boolean; }
interface Exit { readonly code: number | null; readonly signal: string | null; }
interface Outcome { readonly exit: Exit; readonly endedBy: "itself" | "term" | "kill" | "timeout" | "abort" | "limit"; readonly limitsHit: readonly ("memory" | "processes" | "scratch")[]; readonly stderr: { readonly head: string; readonly tail: string; readonly bytes: number; }; readonly behaviour: Behaviour; readonly leftovers: readonly string[]; }
interface Sandboxed { readonly stdin: Writable; readonly stdout: Readable; readonly receipt: Receipt; readonly scratch: Scratch; readonly pid?: number; readonly exited: Promise<Exit>; stderrBytes(): number; phase(name: string): Promise<void>; connect(port: number): Promise<Duplex>; stop(options?: { readonly graceMs?: number; readonly termGraceMs?: number; }): Promise<Outcome>; }
type ChooseOptions = Pick<LaunchOptions, "backend" | "image" | "runtime" | "allowHosts" | "hostEnv" | "signal">;
type BackendTrial = { readonly backend: BackendName; readonly works: true; readonly checks: Receipt["checks"]; readonly limits: Receipt["limits"]; readonly observes: Behaviour["channels"]; readonly egress: boolean; } | { readonly backend: BackendName; readonly works: false; readonly reason: string; readonly remedy?: string; };
type Runtime = "docker" | "podman" | "kubernetes" | "firejail" | "gvisor" | "seatbelt";
interface Surroundings { readonly runtime?: Runtime; readonly found: readonly { readonly runtime: Runtime; readonly evidence: string; }[]; }
declare function chooseBackend(options?: ChooseOptions): Promise<BackendName>;
type TrialOptions = Pick<ChooseOptions, "image" | "hostEnv" | "signal">;
declare function tryBackends(options?: TrialOptions): Promise<BackendTrial[]>;
declare const DEFAULT_LIMITS: Limits;
declare const DEFAULT_IMAGE = "docker.io/library/node:22-bookworm-slim@sha256:6c74791e557ce11fc957704f6d4fe134a7bc8d6f5ca4403205b2966bd488f6b3";
type SandboxErrorCode = "unavailable" | "not-verified" | "command-not-found" | "unsupported" | "runtime-mismatch" | "runtime-undetectable" | "invalid-option" | "aborted";
declare class SandboxError extends Error { readonly name = "SandboxError"; readonly code: SandboxErrorCode; readonly remedy?: string; constructor(code: SandboxErrorCode, message: string, details?: { remedy?: string; cause?: unknown; }); }
declare function launch(options: LaunchOptions): Promise<Sandboxed>;
declare function detectSurroundings(): Surroundings;
export { type BackendName, type BackendTrial, type Behaviour, type ChooseOptions, type Command, type Coverage, DEFAULT_IMAGE, DEFAULT_LIMITS, type Enforcement, type Exit, type LaunchOptions, type Limits, type Outcome, type Receipt, type Runtime, SandboxError, type SandboxErrorCode, type Sandboxed, type Scratch, type Surroundings, chooseBackend, detectSurroundings, launch, tryBackends };
