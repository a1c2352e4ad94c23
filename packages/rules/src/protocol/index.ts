import type { Rule } from '../rule.ts';

export const protocolRules: readonly Rule[] = [];
