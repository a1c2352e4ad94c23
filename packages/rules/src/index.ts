export { applyRules, type Scope } from './apply.ts';
export { loadAllRules, loadChangeRules, loadLiveRules, STATIC_AREAS, staticRules } from './catalog.ts';
export { estimateTokens } from './compatibility/tokens.ts';
export type * from './facts.ts';
export { defineRule, type Hit, type Rule } from './rule.ts';
export { trustScore } from './security/trust.ts';
export { explainsFailedStart, stopsServer } from './stops-server.ts';
