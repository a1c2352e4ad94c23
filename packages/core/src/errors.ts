export type ErrorCode =
  /** Bad arguments, configuration or request. */
  | 'usage'
  | 'config'
  | 'no-target'
  | 'unreadable'
  | 'malformed'
  | 'limit'
  /** Something that was asked for could not be had: a registry, a sandbox, a model. */
  | 'unavailable'
  | 'refused'
  | 'not-written'
  | 'not-verified'
  | 'aborted';

/** Thrown when plugproof itself cannot go on. A fault in the target is a finding instead. */
export class PlugproofError extends Error {
  override readonly name = 'PlugproofError';
  readonly code: ErrorCode;
  /** What the user can do about it. */
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, options: { readonly cause?: unknown; readonly hint?: string } = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
  }
}

const SYSTEM_REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'operation not permitted',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of the path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  ELOOP: 'its symbolic links loop',
  EEXIST: 'it already exists',
  ENAMETOOLONG: 'the name is too long',
  EMFILE: 'too many open files',
  ENFILE: 'too many open files on this machine',
  ENOMEM: 'not enough memory',
};

export const systemCode = (error: unknown): string | undefined => {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
};

/** The cause in plain words, without the absolute path that Node puts in its own messages. */
export const reasonOf = (error: unknown): string =>
  SYSTEM_REASONS[systemCode(error) ?? ''] ?? (error instanceof Error ? error.message : String(error));
