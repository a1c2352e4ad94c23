import { delimiter, dirname } from 'node:path';
import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { openHome } from '../machine/kept-home.ts';
import { findProgram } from '../machine/program.ts';
import { diskScratch, scratchFolders } from '../machine/scratch.ts';
import { TempFolder } from '../machine/temp-folder.ts';
import { commandFor } from '../request.ts';
import { runSetUp } from '../set-up.ts';
import { BARRIER_SCRIPT } from '../start-barrier.ts';
import { detectSurroundings, matchRuntime } from '../surroundings.ts';
import type { Receipt } from '../types.ts';
import { type Backend, type Boundary, baseEnv, type LaunchAttempt, limitsWith } from './backend.ts';
import { startInGroup } from './process-group.ts';

/** No boundary of ours. The environment is clean and the home is a scratch folder all the same. */
async function unconfined(
  about: Pick<Receipt, 'backend' | 'network' | 'runtime'>,
  attempt: LaunchAttempt,
): Promise<Boundary> {
  const { machine, cleanup, recorder } = attempt;
  const temp = new TempFolder(machine.tmp, cleanup);
  const scratch = diskScratch(temp, attempt);
  if (attempt.home) openHome(attempt.home, undefined);
  const command = commandFor(attempt, scratch);
  const program = findProgram(command, machine);
  if (attempt.observe) recorder.watchScratch(scratchFolders(scratch, scratch, attempt));
  const receipt = { ...about, verified: false, checks: [], limits: limitsWith(attempt.limits, {}) };

  if (process.platform === 'win32') {
    // There is no shell to wait in, and nothing to check before the start.
    if (command.setUp) throw new SandboxError('set-up-failed', 'The scratch folders cannot be set up without a shell');
    const PATH = [dirname(program.file), ...machine.path].join(delimiter);
    const folders = { USERPROFILE: scratch.home, APPDATA: scratch.home, TEMP: scratch.tmp, TMP: scratch.tmp };
    const env = { PATH, ...baseEnv(scratch), ...folders, ...command.env };
    const control = startInGroup([program.file, ...command.args], { env, cwd: command.cwd }, scratch, temp, attempt);
    return { ...control, receipt, open() {} };
  }

  const argv = ['/bin/sh', '-c', BARRIER_SCRIPT];
  const control = startInGroup(argv, { env: { PATH: SYSTEM_PATH }, cwd: '/' }, scratch, temp, attempt);
  const { barrier } = control;
  await barrier.ask(':');
  const PATH = [...new Set([...program.path.split(':'), ...machine.path])].join(':');
  await runSetUp(command.setUp, { barrier, scratch, PATH }, attempt);
  const env = { PATH, ...baseEnv(scratch), ...command.env };
  return { ...control, receipt, open: () => barrier.open({ ...command, ...program, env }) };
}

export const none: Backend = (attempt) => unconfined({ backend: 'none', network: 'unrestricted' }, attempt);

export const custom: Backend = (attempt) => {
  const runtime = matchRuntime(attempt.options.runtime, detectSurroundings());
  return unconfined({ backend: 'custom', network: 'unknown', runtime }, attempt);
};
