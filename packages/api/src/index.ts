export type {
  Finding,
  FixedFile,
  Fixes,
  NotChecked,
  RuleInfo,
  RunReport,
  ServerReport,
  TargetReport,
  Verdict,
} from '@plugproof/core';
export {
  AREAS,
  type ErrorCode,
  HOST_IDS,
  PlugproofError,
  printable,
  type Report,
} from '@plugproof/core';
export type { ProgressEvent } from '@plugproof/engine/internal';
export { type Screening, screenFiles } from '@plugproof/engine/internal';
export { EXIT_CODES } from '@plugproof/policy';
export type { Lock, LockChange, LockedServer } from '@plugproof/policy/internal';
export {
  defuseCommands,
  FORMATS,
  type Format,
  type RenderOptions,
  RUN_FORMATS,
  render,
  renderRun,
  toJson,
} from '@plugproof/report';
export type { ApproveOptions, ApproveResult, Offer } from './approve/types.ts';
export type { AskOptions, AskResult } from './ask.ts';
export type { FixOptions, LockedOptions } from './check.ts';
export * from './commands.ts';
export type { CommonOptions } from './context.ts';
export { deliver } from './deliver.ts';
export { plural, reasonOf, suggest } from './deprecated.ts';
export type { DiffOptions } from './diff.ts';
export type { DoctorOptions, DoctorReport } from './doctor.ts';
export type { GateOptions } from './gate.ts';
export type { ImportOptions, ImportResult } from './import.ts';
export type { InitOptions, InitResult } from './init.ts';
export type { KeygenOptions, KeygenResult } from './keygen.ts';
export type { OutputFailure } from './outputs.ts';
export type { PlannedServer, PlanOptions, PlanReport } from './plan.ts';
export type { ReportOptions } from './report.ts';
export type { RunOptions } from './run.ts';
export type { RunResult } from './run-outputs.ts';
export type { ServeOptions, ServeResult } from './serve.ts';
export { BACKENDS, type CheckOptions, type LaunchOptions } from './settings/options.ts';
export type { SyncedFile, SyncOptions, SyncResult } from './sync.ts';
export type { Verification, VerifyOptions } from './verify.ts';
export { VERSION } from './version.ts';
