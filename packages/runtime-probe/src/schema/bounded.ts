import { systemCode } from '@plugproof/core';

/** Far above any honest validation on a busy machine. Running out is "not checked", never a finding. */
const VALIDATION_MS = 3000;

/** Runs work that a server's data steers, such as its regular expressions. Undefined when it takes too long. */
export function bounded<T>(work: () => T, timeout = VALIDATION_MS): T | undefined {
  try {
    return process.getBuiltinModule('node:vm').runInNewContext('work()', { work }, { timeout }) as T;
  } catch (error) {
    if (systemCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
