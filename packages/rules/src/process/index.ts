import type { Rule } from '../rule.ts';
import { crashed } from './crashed.ts';
import { crashOnExit, readOnlyFolder, secondCopy } from './mishaps.ts';
import { missingAtRun } from './missing-at-run.ts';
import { slowStart } from './slow-start.ts';
import { startFailed } from './start-failed.ts';
import { stderrFlood } from './stderr-flood.ts';
import { timeout } from './timeout.ts';
import { toolException } from './tool-exception.ts';

/** Rules about how a server's process started and ended. */
export const processRules: readonly Rule[] = [
  startFailed,
  crashed,
  toolException,
  timeout,
  slowStart,
  stderrFlood,
  missingAtRun,
  secondCopy,
  readOnlyFolder,
  crashOnExit,
];
