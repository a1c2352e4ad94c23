export { applyRules, type Scope } from './apply.ts';
export { loadAllRules, loadChangeRules, loadLiveRules, STATIC_AREAS, staticRules } from './catalog.ts';
export type * from './facts.ts';
export { defineRule, type Hit, type Rule } from './rule.ts';
