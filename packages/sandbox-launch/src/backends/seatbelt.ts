import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { requireAll } from '../linux/checks.ts';
import { linksOnTheWay, outermost, realPathOf } from '../machine/paths.ts';
import { findProgram } from '../machine/program.ts';
import { diskScratch, sampleDiskScratch, scratchFolders } from '../machine/scratch.ts';
import { TempFolder } from '../machine/temp-folder.ts';
import { commandFor } from '../request.ts';
import { quote } from '../shell.ts';
import { BARRIER_SCRIPT, StartBarrier } from '../start-barrier.ts';
import type { Scratch } from '../types.ts';
import { pipesRead } from '../wait.ts';
import { type Backend, baseEnv, limitsWith, spawnApart } from './backend.ts';
import { processGroupControl } from './process-group.ts';
import { seatbeltArguments } from './seatbelt-profile.ts';

/** Seatbelt cannot be examined from outside, so the shell at the start barrier tries what must be refused. */
async function selfTest(barrier: StartBarrier, temp: TempFolder, scratch: Scratch): Promise<string[]> {
  const [canary, outside, own] = [temp.file('canary', 'canary\n'), `${temp.path}/written`, `${scratch.tmp}/.self-test`];
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const { port } = listener.address() as AddressInfo;
    const trials = {
      read: `read -r _line <${quote(canary)}`,
      write: `: >${quote(outside)}`,
      connect: `/bin/bash -c ': <>/dev/tcp/127.0.0.1/${port}'`,
      // Were the means of the test broken, its refusals would prove nothing.
      control: `/bin/bash -c ': >"$0" && rm "$0"' ${quote(own)}`,
    };
    const orders = Object.entries(trials).map(([name, trial]) => `(${trial}) 2>/dev/null && echo ${name}`);
    const succeeded = (await barrier.ask(orders.join('; '))).split('\n');
    await pipesRead();
    return requireAll([
      ['canary file refused', !succeeded.includes('read')],
      ['write outside scratch refused', !existsSync(outside)],
      ['loopback listener refused', !succeeded.includes('connect') && !reached],
      ['scratch writable', succeeded.includes('control')],
      ['not root', process.geteuid?.() !== 0],
    ]);
  } finally {
    listener.close();
  }
}

export const seatbelt: Backend = async (attempt) => {
  const { machine, cleanup, recorder, options } = attempt;
  const tool = process.platform === 'darwin' ? '/usr/bin/sandbox-exec' : machine.tool('sandbox-exec');
  if (!tool) throw new SandboxError('unavailable', 'it needs macOS');
  machine.checkMounts();
  const temp = new TempFolder(machine.tmp, cleanup);
  const scratch = diskScratch(temp);
  const command = commandFor(attempt, scratch);
  const program = findProgram(command, machine);

  const wanted = [...program.needs, ...machine.mounts];
  const args = seatbeltArguments({
    readable: outermost(wanted.flatMap((path) => realPathOf(path) ?? []).filter((path) => !machine.isTooWide(path))),
    writable: Object.values(scratch),
    links: wanted.flatMap(linksOnTheWay).map(([link]) => link),
    listens: options.inbound === true,
  });
  const child = spawnApart(
    [tool, ...args, '/bin/sh', '-c', BARRIER_SCRIPT],
    { env: { PATH: SYSTEM_PATH }, cwd: scratch.work },
    cleanup,
  );
  const barrier = new StartBarrier(child, options.signal);
  const control = processGroupControl(barrier, scratch, temp, attempt);
  const checks = await selfTest(barrier, temp, scratch);

  const folders = scratchFolders(scratch, scratch);
  if (attempt.observe) recorder.watchScratch(folders);
  const limits = limitsWith(attempt.limits, { scratchBytes: 'best-effort' });
  return {
    ...control,
    receipt: { backend: 'seatbelt', verified: true, checks, network: 'none', limits },
    open: () =>
      barrier.open({ ...command, ...program, env: { PATH: program.path, ...baseEnv(scratch), ...command.env } }),
    sample: () => sampleDiskScratch(folders, attempt),
  };
};
