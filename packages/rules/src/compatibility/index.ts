import type { Rule } from '../rule.ts';

export const compatibilityRules: readonly Rule[] = [];
