import type { Rule } from '../rule.ts';
import { annotation } from './annotation.ts';
import { breaking } from './breaking.ts';
import { compatible } from './compatible.ts';
import { newError } from './new-error.ts';
import { risky } from './risky.ts';
import { smallBump } from './small-bump.ts';
import { wording } from './wording.ts';

export const changesRules: readonly Rule[] = [breaking, risky, newError, smallBump, annotation, wording, compatible];
