import type { Rule } from '../rule.ts';
import { deprecated } from './deprecated.ts';
import { engines } from './engines.ts';
import { installScriptFailed } from './install-script-failed.ts';

/** The rules about what a clean install put in place, and how its scripts ended. */
export const installRules: readonly Rule[] = [installScriptFailed, deprecated, engines];
