import type { Rule } from '../rule.ts';

export const packagingRules: readonly Rule[] = [];
