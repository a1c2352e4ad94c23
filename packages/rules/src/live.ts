import { behaviourRules } from './behaviour/index.ts';
import { compatibilityRules } from './compatibility/index.ts';
import { protocolRules } from './protocol/index.ts';
import type { Rule } from './rule.ts';

export const liveRules: readonly Rule[] = [...protocolRules, ...compatibilityRules, ...behaviourRules];
