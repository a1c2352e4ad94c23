import { type ErrorCode, PlugproofError } from '@plugproof/core';
import { SandboxError, type SandboxErrorCode } from '@plugproof/sandbox-launch';

const CODES: Partial<Record<SandboxErrorCode, ErrorCode>> = {
  aborted: 'aborted',
  'invalid-option': 'usage',
  unsupported: 'usage',
  'runtime-undetectable': 'config',
  'runtime-mismatch': 'refused',
};

/** The launcher stands alone, so it has errors of its own. Any other error is given back as it is. */
export const fromSandboxError = (cause: unknown): unknown =>
  cause instanceof SandboxError
    ? new PlugproofError(CODES[cause.code] ?? 'unavailable', cause.message, { cause, hint: cause.remedy })
    : cause;
