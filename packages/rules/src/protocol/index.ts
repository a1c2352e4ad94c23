import type { Rule } from '../rule.ts';
import { featureRules } from './features.ts';
import { httpRules } from './http.ts';
import { lifecycleRules } from './lifecycle.ts';
import { messageRules } from './messages.ts';
import { toolRules } from './tools.ts';

export const protocolRules: readonly Rule[] = [
  ...messageRules,
  ...lifecycleRules,
  ...featureRules,
  ...toolRules,
  ...httpRules,
];
