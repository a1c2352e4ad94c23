import type { Rule } from '../rule.ts';
import { advisory } from './advisory.ts';
import { installScript } from './install-script.ts';
import { remoteSource } from './remote-source.ts';
import { unboundedRange } from './unbounded-range.ts';
import { uncappedSdk } from './uncapped-sdk.ts';

export const dependenciesRules: readonly Rule[] = [installScript, remoteSource, unboundedRange, uncappedSdk, advisory];
