import type { Ecosystem } from './ecosystem.ts';
import { npm } from './npm/index.ts';

export const ECOSYSTEMS: readonly Ecosystem[] = [npm];
