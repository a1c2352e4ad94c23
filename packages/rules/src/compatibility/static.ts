import type { Rule } from '../rule.ts';
import { caseCollision } from './case-collision.ts';
import { windowsName } from './windows-name.ts';
import { windowsOnly } from './windows-only.ts';

/** The rules about other platforms, which need only the files. */
export const platformRules: readonly Rule[] = [windowsName, caseCollision, windowsOnly];
