export type { Firing, HookRun, Lack } from './hook-run.ts';

/** All that judges a hook which was run. `check` never loads it. */
export const loadHookRules = () => import('./index.ts');
