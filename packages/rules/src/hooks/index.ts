import type { Rule } from '../rule.ts';
import { deadMatcher } from './dead-matcher.ts';
import { localPath } from './local-path.ts';
import { missingScript } from './missing-script.ts';
import { projectPath } from './project-path.ts';
import { scriptOutside } from './script-outside.ts';
import { shellInExample } from './shell-in-example.ts';
import { timeoutUnit } from './timeout-unit.ts';

export const hooksRules: readonly Rule[] = [
  deadMatcher,
  timeoutUnit,
  localPath,
  missingScript,
  scriptOutside,
  projectPath,
  shellInExample,
];
