import type { Rule } from '../rule.ts';

export const liveSecurityRules: readonly Rule[] = [];
