import type { Rule } from '../rule.ts';

export const dependenciesRules: readonly Rule[] = [];
