export { applyRules, type Scope } from './apply.ts';
export { loadAllRules, loadChangeRules, loadLiveRules, STATIC_AREAS, staticRules } from './catalog.ts';
export { loadComparison, type Release } from './changes/compare/load.ts';
export { estimateTokens } from './compatibility/tokens.ts';
export { blockedStart, lastWords, scanFiles, screenFile } from './deprecated.ts';
export type * from './facts.ts';
export { defineRule, type Hit, type Rule } from './rule.ts';
export { trustScore } from './security/trust.ts';
export { explainsFailedStart, forbidsLaunch, stopsServer } from './stops-server.ts';
