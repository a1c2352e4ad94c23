import type { Rule } from '../rule.ts';

export const changesRules: readonly Rule[] = [];
