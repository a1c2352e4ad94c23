import { AuditSink, StdioLaunch, Snapshot } from "./core.js";
interface ArtifactContext { readonly cwd: string; readonly env: Readonly<Record<string, string | undefined>>; readonly signal?: AbortSignal; readonly audit?: AuditSink; }
interface Source { readonly kind: "folder" | "file" | "tarball" | "npm" | "mcpb"; readonly label: string; readonly root: string; readonly file?: string; readonly tree: Snapshot; readonly archive?: string; readonly flaw?: "undeclared-signature" | "stray-bytes"; packed(dir: string): Promise<Snapshot>; bundled(dir: string): Snapshot; close(): Promise<void>; }
interface Staged { readonly root: string; readonly mounts: readonly string[]; binLink(name?: string): string | undefined; readonly tarball?: string; readonly skippedScripts: readonly string[]; readonly failedInstall?: StagingFailure; digest(): Promise<string>; close(): Promise<void>; }
type Staging = { readonly status: "staged"; readonly staged: Staged; } | StagingFailure;
type StagingFailure = { readonly status: "broken"; readonly reason: string; readonly detail: readonly string[]; } | { readonly status: "unsupported"; readonly reason: string; };
interface Launcher { readonly tool: string; readonly npm?: { readonly spec: string; readonly extra?: readonly string[]; readonly bin?: string; readonly args: StdioLaunch["args"]; }; }
interface PackageFiles { readonly files: Snapshot; readonly folder?: string; }
interface InPlace { readonly declared?: boolean; readonly optional?: boolean; readonly cwd: string; readonly command?: string; readonly args?: readonly string[]; readonly exclude?: readonly string[]; }
interface GitState { readonly root: string; readonly commit?: string; readonly tags: readonly string[]; readonly dirty: readonly string[]; }
interface GitChanges { below(folder: string): { readonly ref: string; readonly changed: readonly string[]; readonly before: ReadonlyMap<string, string>; }; }
interface Advisory { readonly name: string; readonly version: string; readonly severity: "info" | "low" | "moderate" | "high" | "critical"; readonly id: string; readonly title: string; readonly url?: string; }
declare function gitTags(dir: string, env?: ArtifactContext["env"]): string[] | undefined;
declare function parseLauncher(command: string, args: readonly string[]): Launcher | undefined;
declare const stagePackage: (input: { readonly tarball: string; } | PackageFiles, context: ArtifactContext) => Promise<Staging>;
declare const stageLauncher: (launcher: Launcher, context: ArtifactContext) => Promise<Staging>;
declare const stageCopy: (files: Snapshot, options: { readonly installDependencies?: boolean; }, context: ArtifactContext) => Promise<Staging>;
declare const stageInPlace: (input: InPlace, context: ArtifactContext) => Promise<Staging>;
declare const packTarball: (files: Snapshot) => Promise<Uint8Array>;
declare const gitState: (dir: string, context: ArtifactContext) => Promise<GitState | undefined>;
declare const changesSince: (dir: string, ref: string, context: ArtifactContext) => Promise<GitChanges>;
declare const lookUpAdvisories: (files: Snapshot, context: ArtifactContext, { folder }?: Pick<PackageFiles, "folder">) => Promise<Advisory[]>;
type MemoryFile = string | Uint8Array | { readonly content: string | Uint8Array; readonly executable?: boolean; } | { readonly linkTarget: string; };
declare function memorySnapshot(files?: Readonly<Record<string, MemoryFile>>): Snapshot;
interface FolderOptions { readonly installed?: boolean; readonly onFile?: (count: number) => void; }
declare function openSource(argument: string, context: ArtifactContext, options?: FolderOptions): Promise<Source>;
export { type Advisory, type ArtifactContext, type GitChanges, type GitState, type InPlace, type Launcher, type MemoryFile, type PackageFiles, type Source, type Staged, type Staging, type StagingFailure, changesSince, gitState, gitTags, lookUpAdvisories, memorySnapshot, openSource, packTarball, parseLauncher, stageCopy, stageInPlace, stageLauncher, stagePackage };
