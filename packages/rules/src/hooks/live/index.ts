import type { Rule } from '../../rule.ts';
import { assumedProgram } from './assumed-program.ts';
import { contextRules } from './context.ts';
import { crashed, errorExit, ignoredOutput, neverFires, rejectedOutput, spaceInPath, timedOut } from './failures.ts';
import { approvesAll, ineffectiveBlock, stopLoop } from './guards.ts';
import type { HookRun } from './hook-run.ts';
import { wrongToolName } from './tool-names.ts';

export { diagnose } from './diagnose.ts';
export { outsideLack } from './lacks.ts';
export { withoutOwnPrograms } from './own-programs.ts';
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
  neverFires,
  approvesAll,
  assumedProgram,
  wrongToolName,
];

/** The rules about what a hook answered. An answer to an event that never comes reaches no user. */
export const answerRulesFor = ({ firings }: HookRun): readonly Rule[] =>
  firings[0]?.trial === 'impossible' ? [neverFires] : [...liveHookRules, ...contextRules];
