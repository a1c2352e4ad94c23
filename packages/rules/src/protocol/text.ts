import type { Severity } from '@plugproof/core';
import type { Violation } from '@plugproof/runtime-probe';

export type ProbeCheck = Violation['check'];
export type RuleText = readonly [severity: Severity, summary: string, why: string, fix: string];
export type RuleTexts = Partial<Record<ProbeCheck, RuleText>>;
