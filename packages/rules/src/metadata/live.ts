import type { Rule } from '../rule.ts';

export const liveMetadataRules: readonly Rule[] = [];
