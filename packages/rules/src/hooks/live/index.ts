import type { Rule } from '../../rule.ts';
import { assumedProgram } from './assumed-program.ts';
import { crashed, errorExit, ignoredOutput, rejectedOutput, spaceInPath, timedOut } from './failures.ts';
import { approvesAll, ineffectiveBlock, stopLoop } from './guards.ts';
import { wrongToolName } from './tool-names.ts';

export { contextRules } from './context.ts';
export { diagnose } from './diagnose.ts';
export { outsideLack } from './lacks.ts';
export { nameOf, placeOf, wordsOf } from './words.ts';

export const liveHookRules: readonly Rule[] = [
  crashed,
  timedOut,
  rejectedOutput,
  ineffectiveBlock,
  errorExit,
  ignoredOutput,
  stopLoop,
  spaceInPath,
  approvesAll,
  assumedProgram,
  wrongToolName,
];
