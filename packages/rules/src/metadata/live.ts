import type { Rule } from '../rule.ts';
import { serverVersion } from './server-version.ts';
import { toolList } from './tool-list.ts';

export const liveMetadataRules: readonly Rule[] = [serverVersion, toolList];
