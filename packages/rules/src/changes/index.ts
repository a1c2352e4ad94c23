import type { Rule } from '../rule.ts';
import { annotation } from './annotation.ts';
import { anyChange } from './any.ts';
import { breaking } from './breaking.ts';
import { compatible } from './compatible.ts';
import { newError } from './new-error.ts';
import { request } from './request.ts';
import { risky } from './risky.ts';
import { script } from './script.ts';
import { smallBump } from './small-bump.ts';
import { versionLowered } from './version-lowered.ts';
import { versionReused } from './version-reused.ts';
import { wording } from './wording.ts';

export const changesRules: readonly Rule[] = [
  breaking,
  risky,
  newError,
  versionReused,
  versionLowered,
  anyChange,
  script,
  request,
  smallBump,
  annotation,
  wording,
  compatible,
];
