import { baseEnv, type LaunchAttempt } from '../backends/backend.ts';
import { requireWritableMounts, runSetUp } from '../set-up.ts';
import { findInImage } from './command.ts';
import { PROXY_VARIABLES, runArguments } from './run-arguments.ts';
import { type Container, type Started, startContainer } from './start.ts';
import { containerLimits, readInside, verifyContainer } from './verify.ts';

/** For an image that only supplies the runtime. Its shell holds the command back while the kernel's files are checked. */
export async function startHeld(container: Container, attempt: LaunchAttempt): Promise<Started> {
  const { engine, spec, scratch, command } = container;
  const barrier = await startContainer(container, attempt, async (workarounds, attach) => {
    const shell = attach(runArguments(spec, workarounds));
    await shell.ask(':');
    return shell;
  });
  const [[inspection], inside] = await Promise.all([engine.inspect(spec.name), readInside(barrier)]);
  const checks = verifyContainer(spec, inspection, inside);
  await requireWritableMounts(barrier, attempt);
  const start = await findInImage(command, barrier, attempt.machine, spec.image);
  await barrier.ask(`unset ${PROXY_VARIABLES.join(' ')}`);
  container.watchScratch();
  await runSetUp(command.setUp, { barrier, scratch }, attempt);
  return {
    barrier,
    inspection,
    checks,
    limits: containerLimits(spec, inside),
    open: () => barrier.open({ ...start, env: { ...baseEnv(scratch), LANG: 'C.UTF-8', ...start.env } }),
  };
}
