import * as all from './all.ts';
import type { Ecosystem } from './ecosystem.ts';

export const ECOSYSTEMS: readonly Ecosystem[] = Object.values(all);
