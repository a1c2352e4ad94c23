import type { Context, Script } from 'node:vm';
import { systemCode } from '@plugproof/core';

/** Far above any honest validation on a busy machine. Running out is "not checked", never a finding. */
const VALIDATION_MS = 3000;

let caller: { readonly script: Script; readonly context: Context } | undefined;

/** Runs work that a server's data steers, such as its regular expressions. Undefined when it takes too long. */
export function bounded<T>(work: () => T, timeout = VALIDATION_MS): T | undefined {
  const vm = process.getBuiltinModule('node:vm');
  // Only a script can be given a time limit. Making its context takes longer than most validations, so one serves all.
  caller ??= { script: new vm.Script('work()'), context: vm.createContext() };
  caller.context.work = work;
  try {
    return caller.script.runInContext(caller.context, { timeout }) as T;
  } catch (error) {
    if (systemCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    caller.context.work = undefined;
  }
}
