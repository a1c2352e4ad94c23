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
export { toJson } from '@plugproof/report';
export { check } from './check.ts';
export type { CommonOptions, ProgressEvent } from './context.ts';
export { explain } from './explain.ts';
export { type ImportOptions, type ImportResult, importServer } from './import.ts';
export { type KeygenOptions, type KeygenResult, keygen } from './keygen.ts';
export { BACKENDS, type CheckOptions, type LaunchOptions } from './options.ts';
export { type SyncedFile, type SyncOptions, type SyncResult, sync } from './sync.ts';
export { type Verification, type VerifyOptions, verify } from './verify.ts';
export { VERSION } from './version.ts';
