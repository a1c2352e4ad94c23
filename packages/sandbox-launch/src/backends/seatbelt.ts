import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { openHome } from '../machine/kept-home.ts';
import { isInsideAny, linksOnTheWay, outermost, realPathOf } from '../machine/paths.ts';
import { findProgram } from '../machine/program.ts';
import { diskScratch, sampleDiskScratch, scratchFolders } from '../machine/scratch.ts';
import { TempFolder } from '../machine/temp-folder.ts';
import { commandFor } from '../request.ts';
import { requireWritableMounts, runSetUp } from '../set-up.ts';
import { BARRIER_SCRIPT } from '../start-barrier.ts';
import { type Backend, baseEnv, limitsWith } from './backend.ts';
import { startInGroup } from './process-group.ts';
import { seatbeltArguments } from './seatbelt-profile.ts';
import { selfTest } from './seatbelt-self-test.ts';

/** /usr/bin/python3 and git load from the selected Xcode, and from the frameworks beside its developer folder. */
function selectedXcode(): string[] {
  const choices = ['/var/select/developer_dir', '/var/db/xcode_select_link', '/Applications/Xcode.app'];
  const selected = choices.find((path) => realPathOf(path));
  return selected ? [selected, realPathOf(selected)?.replace(/\/Contents\/Developer$/, '') ?? selected] : [];
}

export const seatbelt: Backend = async (attempt) => {
  const { machine, cleanup, recorder, options, home } = attempt;
  const tool = process.platform === 'darwin' ? '/usr/bin/sandbox-exec' : machine.tool('sandbox-exec');
  if (!tool) throw new SandboxError('unavailable', 'it needs macOS');
  machine.checkMounts();
  // A socket's path has 104 bytes, and the user's own temporary folder on macOS takes more than half of them.
  const short = realPathOf('/tmp');
  const temp = new TempFolder(short && !isInsideAny(short, machine.realMounts) ? short : machine.tmp, cleanup);
  const scratch = diskScratch(temp, attempt);
  if (home) openHome(home, undefined);
  const command = commandFor(attempt, scratch);
  const program = findProgram(command, machine);

  const wanted = [...program.needs, ...machine.mounts, ...selectedXcode()];
  const args = seatbeltArguments({
    readable: outermost(wanted.flatMap((path) => realPathOf(path) ?? []).filter((path) => !machine.isTooWide(path))),
    writable: Object.values(scratch),
    home,
    mounts: machine.mountPoints,
    links: wanted.flatMap(linksOnTheWay).map(([link]) => link),
    listens: options.inbound === true,
  });
  const argv = [tool, ...args, '/bin/sh', '-c', BARRIER_SCRIPT];
  const control = startInGroup(argv, { env: { PATH: SYSTEM_PATH }, cwd: scratch.work }, scratch, temp, attempt);
  const { barrier } = control;
  const checks = await selfTest(barrier, temp, scratch, program.interpreter);
  await requireWritableMounts(barrier, attempt);

  const folders = scratchFolders(scratch, scratch, attempt);
  if (attempt.observe) recorder.watchScratch(folders);
  await runSetUp(command.setUp, { barrier, scratch, PATH: program.path }, attempt);
  const limits = limitsWith(attempt.limits, { scratchBytes: 'best-effort' });
  return {
    ...control,
    receipt: { backend: 'seatbelt', verified: true, checks, network: 'none', limits },
    open: () =>
      barrier.open({ ...command, ...program, env: { PATH: program.path, ...baseEnv(scratch), ...command.env } }),
    sample: () => sampleDiskScratch(folders, attempt),
  };
};
