import { baseEnv, type LaunchAttempt } from './backends/backend.ts';
import { containerPath } from './containers/command.ts';
import { SandboxError } from './errors.ts';
import { notWritable } from './machine/mount-checks.ts';
import { quote, quoteAll } from './shell.ts';
import type { StartBarrier } from './start-barrier.ts';
import type { Scratch } from './types.ts';

/** Asked inside, where the answer takes in access lists and the way that an engine maps users. */
export async function requireWritableMounts(barrier: StartBarrier, { machine }: LaunchAttempt): Promise<void> {
  for (const { path } of machine.mountPoints.filter(({ writable }) => writable)) {
    const inside = quote(containerPath(path));
    if (!(await barrier.ask(`[ -w ${inside} ] && { [ ! -d ${inside} ] || [ -x ${inside} ]; } && echo yes`)))
      throw notWritable(path);
  }
}

/**
 * Runs the caller's `setUp` at the start barrier. It comes after the decoys, which we write from outside and so must
 * not write through a link that it made. `PATH` is absent in a container, which keeps its image's.
 */
export async function runSetUp(
  script: string,
  { barrier, scratch, PATH }: { barrier: StartBarrier; scratch: Scratch; PATH?: string },
  { recorder }: LaunchAttempt,
): Promise<void> {
  if (!script) return;
  const env = Object.entries({ ...baseEnv(scratch), ...(PATH && { PATH }) }).map((pair) => pair.join('='));
  const order = `set -e; cd ${quote(scratch.work)}; export ${quoteAll(env)}; eval ${quote(script)}`;
  const answer = await barrier.ask(`(${order}) </dev/null 2>&1; printf '\\n%s' $?`);
  const split = answer.lastIndexOf('\n');
  const [said, status] = [answer.slice(0, split).trim().slice(-400), answer.slice(split + 1)];
  if (status !== '0')
    throw new SandboxError('set-up-failed', `The scratch folders could not be set up: ${said || `exit ${status}`}`);
  recorder.forgetSetUp();
}
