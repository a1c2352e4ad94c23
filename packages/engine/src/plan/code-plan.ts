import type { WorkloadRequest } from '@plugproof/policy/internal';

/** How a workload's code gets into the sandbox, and what is executed there. */
export type CodePlan = Pick<WorkloadRequest, 'installs' | 'command' | 'mounts' | 'outsidePaths'>;
