import type { Rule } from '../rule.ts';
import { liveChangedTool } from './live-changed-tool.ts';
import { liveConcealment } from './live-concealment.ts';
import { liveHiddenText } from './live-hidden-text.ts';
import { liveSteering } from './live-steering.ts';

export const liveSecurityRules: readonly Rule[] = [liveHiddenText, liveConcealment, liveSteering, liveChangedTool];
