import type { WorkloadKind } from './kind.ts';
import { serverKind } from './server/index.ts';

export const WORKLOAD_KINDS: readonly WorkloadKind[] = [serverKind];
