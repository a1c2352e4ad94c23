import { behaviourRules } from './behaviour/index.ts';
import { compatibilityRules } from './compatibility/index.ts';
import { installRules } from './dependencies/live.ts';
import { liveHookRules } from './hooks/live/index.ts';
import { liveMetadataRules } from './metadata/live.ts';
import { processRules } from './process/index.ts';
import { protocolRules } from './protocol/index.ts';
import type { Rule } from './rule.ts';
import { liveSecurityRules } from './security/live.ts';

export const liveRules: readonly Rule[] = [
  ...protocolRules,
  ...processRules,
  ...liveMetadataRules,
  ...liveSecurityRules,
  ...compatibilityRules,
  ...liveHookRules,
  ...behaviourRules,
  ...installRules,
];
