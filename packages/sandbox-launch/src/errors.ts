export type SandboxErrorCode =
  | 'unavailable'
  | 'not-verified'
  | 'command-not-found'
  | 'unsupported'
  | 'runtime-mismatch'
  | 'runtime-undetectable'
  | 'invalid-option'
  | 'set-up-failed'
  | 'aborted';

/** When `launch` throws this, nothing of the command has run. */
export class SandboxError extends Error {
  override readonly name = 'SandboxError';
  readonly code: SandboxErrorCode;
  /** What the user can do about it on this machine. */
  readonly remedy?: string;

  constructor(code: SandboxErrorCode, message: string, details: { remedy?: string; cause?: unknown } = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    if (details.remedy) this.remedy = details.remedy;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** For look-ups whose failure is an answer, such as a file that is gone or a process that has ended. */
export function orUndefined<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
