import type { WorkloadRequest } from '@plugproof/policy/internal';
import type { Planning } from '../workloads/kind.ts';
import type { CodePlan } from './code.ts';
import { shownPath } from './outside.ts';

/** Adds what `--mount` shows. */
export function withSharedPaths(code: CodePlan, planning: Planning): CodePlan & Pick<WorkloadRequest, 'sharedPaths'> {
  const { sharedPaths } = planning.launch;
  if (sharedPaths.length === 0) return code;
  const shown = sharedPaths.map(({ path, writable }) => `${shownPath(path, planning)}${writable ? ' (writable)' : ''}`);
  return { ...code, mounts: [...code.mounts, ...shown], sharedPaths };
}
