import type { Rule } from '../rule.ts';

/** The rules about what a clean install put in place, and how its scripts ended. */
export const installRules: readonly Rule[] = [];
