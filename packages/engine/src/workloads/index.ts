import * as all from './all.ts';
import type { WorkloadKind } from './kind.ts';

export const WORKLOAD_KINDS: readonly WorkloadKind[] = Object.values(all);
