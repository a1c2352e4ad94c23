export type { RuleInfo } from '@plugproof/core';
export {
  AREAS,
  type ErrorCode,
  HOST_IDS,
  PlugproofError,
  plural,
  printable,
  type Report,
  reasonOf,
  suggest,
} from '@plugproof/core';
export { EXIT_CODES } from '@plugproof/policy';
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
export { type AskOptions, type AskResult, ask } from './ask.ts';
export type { RunResult } from './calls/destinations.ts';
export { check } from './check.ts';
export type { CommonOptions, ProgressEvent } from './context.ts';
export { deliver } from './deliver.ts';
export { type DiffOptions, diff } from './diff.ts';
export { type DoctorOptions, type DoctorReport, doctor } from './doctor.ts';
export { explain } from './explain.ts';
export { type GateOptions, gate } from './gate.ts';
export { type ImportOptions, type ImportResult, importServer } from './import.ts';
export { type InitOptions, type InitResult, init } from './init.ts';
export { type KeygenOptions, type KeygenResult, keygen } from './keygen.ts';
export { BACKENDS, type CheckOptions, type LaunchOptions } from './options.ts';
export type { OutputFailure } from './outputs.ts';
export { type PlannedServer, type PlanOptions, type PlanReport, plan } from './plan.ts';
export { type ReportOptions, report } from './report.ts';
export { type RunOptions, run } from './run.ts';
export { type SyncedFile, type SyncOptions, type SyncResult, sync } from './sync.ts';
export { type Verification, type VerifyOptions, verify } from './verify.ts';
export { VERSION } from './version.ts';
