import { PlugproofError, systemCode } from './errors.ts';

/**
 * Call this where a failure to read is otherwise put down to the file. Running out of file descriptors says nothing
 * about the file, so it must end the run.
 */
export function throwIfOutOfDescriptors(error: unknown): void {
  const cause = error instanceof PlugproofError ? error.cause : error;
  if (systemCode(cause) !== 'EMFILE' && systemCode(cause) !== 'ENFILE') return;
  throw new PlugproofError('limit', 'Too many files are open', {
    cause,
    hint: 'Raise the limit, as with ulimit -n 1024.',
  });
}

/** The result of some work, or undefined when its input is absent, unreadable or malformed. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    throwIfOutOfDescriptors(error);
    return undefined;
  }
}
