export type { Release } from './findings.ts';

/** The pure functions `pairTargets` and `compareTargets`. Only a comparison pays for loading them. */
export const loadComparison = () => import('./targets.ts');
