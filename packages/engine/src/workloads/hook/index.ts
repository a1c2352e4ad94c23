import type { WorkloadKind } from '../kind.ts';
import { driveHooks, type HookResult } from './drive.ts';
import { judgeHook } from './judge.ts';
import { requestHooks } from './request.ts';

/** A command that a host runs at an event. A host's hooks share one sandbox, as they share one machine. */
export const hookKind: WorkloadKind<HookResult> = {
  name: 'hook',
  request: requestHooks,
  groupOf: ({ hosts }) => hosts.join(),
  driveGroup: driveHooks,
  judge: judgeHook,
};
