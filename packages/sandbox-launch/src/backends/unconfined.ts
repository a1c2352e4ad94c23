import { delimiter, dirname } from 'node:path';
import { SYSTEM_PATH } from '../defaults.ts';
import { GATE, Gate } from '../gate.ts';
import { findProgram } from '../host/program.ts';
import { hostScratch, scratchFolders } from '../host/scratch.ts';
import { TempFolder } from '../host/temp-folder.ts';
import { commandFor } from '../request.ts';
import { detectSurroundings, matchRuntime } from '../surroundings.ts';
import type { Receipt } from '../types.ts';
import { type Attempt, type Backend, type Boundary, baseEnv, limitsWith, spawnApart } from './backend.ts';
import { onHost } from './on-host.ts';

/** No boundary of ours. The environment is clean and the home is a scratch folder all the same. */
async function unconfined(
  about: Pick<Receipt, 'backend' | 'network' | 'runtime'>,
  attempt: Attempt,
): Promise<Boundary> {
  const { host, cleanup, recorder, options } = attempt;
  const temp = new TempFolder(host.tmp, cleanup);
  const scratch = hostScratch(temp);
  const command = commandFor(attempt, scratch);
  const program = findProgram(command, host);
  if (attempt.observe) recorder.watchScratch(scratchFolders(scratch, scratch));
  const receipt = { ...about, verified: false, checks: [], limits: limitsWith(attempt.limits, {}) };

  if (process.platform === 'win32') {
    // There is no shell to wait in, and nothing to check before the start.
    const PATH = [dirname(program.file), ...host.path].join(delimiter);
    const folders = { USERPROFILE: scratch.home, APPDATA: scratch.home, TEMP: scratch.tmp, TMP: scratch.tmp };
    const env = { PATH, ...baseEnv(scratch), ...folders, ...command.env };
    const child = spawnApart([program.file, ...command.args], { env, cwd: command.cwd }, cleanup);
    return { ...onHost(new Gate(child, options.signal), scratch, temp, attempt), receipt, open() {} };
  }

  const child = spawnApart(['/bin/sh', '-c', GATE], { env: { PATH: SYSTEM_PATH }, cwd: '/' }, cleanup);
  const gate = new Gate(child, options.signal);
  const control = onHost(gate, scratch, temp, attempt);
  await gate.ask(':');
  const PATH = [...new Set([...program.path.split(':'), ...host.path])].join(':');
  const env = { PATH, ...baseEnv(scratch), ...command.env };
  return { ...control, receipt, open: () => gate.open({ ...command, ...program, env }) };
}

export const none: Backend = (attempt) => unconfined({ backend: 'none', network: 'unrestricted' }, attempt);

export const custom: Backend = (attempt) => {
  const runtime = matchRuntime(attempt.options.runtime, detectSurroundings());
  return unconfined({ backend: 'custom', network: 'unknown', runtime }, attempt);
};
