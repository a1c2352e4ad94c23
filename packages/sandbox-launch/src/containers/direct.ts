import { setTimeout as sleep } from 'node:timers/promises';
import { baseEnv, type LaunchAttempt } from '../backends/backend.ts';
import { isRunning } from '../children.ts';
import { SandboxError } from '../errors.ts';
import { type StartBarrier, throwIfAborted } from '../start-barrier.ts';
import { within } from '../wait.ts';
import { withContainerPaths } from './command.ts';
import type { ContainerInspection } from './engine.ts';
import { createArguments } from './run-arguments.ts';
import { type Container, type Started, startContainer } from './start.ts';
import { reportedLimits, verifyCreated } from './verify.ts';

const START_MS = 120_000;
const POLL_MS = 50;
/** In the words of runc and of crun. */
const NO_PROGRAM = /exec: "|executable file .*not found/;

/** For an image that is itself under test. Nothing runs in it until the engine's account of the container is checked. */
export async function startDirectly(container: Container, attempt: LaunchAttempt): Promise<Started> {
  const { engine, spec, temp, scratch } = container;
  if (container.command.setUp)
    throw new SandboxError('invalid-option', "setUp would run the image's programs unobserved");
  const translate = (text: string) => withContainerPaths(text, attempt.machine.mounts);
  const command = { ...container.command, args: container.command.args.map(translate) };
  const env = { ...baseEnv(scratch), LANG: 'C.UTF-8', ...command.env };
  const envFile = temp.file('env', envLines(env, translate));
  container.watchScratch();
  return startContainer(container, attempt, async (workarounds, attach) => {
    const { failed, stderr } = await engine.run(createArguments(spec, workarounds, command, envFile));
    if (failed) throw new SandboxError('unavailable', stderr.trim().slice(0, 600));
    const [created] = await engine.inspect(spec.name);
    const checks = verifyCreated(spec, created);
    throwIfAborted(attempt.options.signal);
    const barrier = attach(['start', '--attach', '--interactive', spec.name]);
    // Node would throw away the output of a process that ends while nothing listens.
    const keep = () => {};
    barrier.stdout.on('readable', keep);
    const inspection = await untilStarted(container, barrier, attempt);
    const open = () => barrier.stdout.off('readable', keep);
    return { barrier, inspection, checks, limits: reportedLimits(spec, created), open };
  });
}

/** A file keeps the values out of any process's arguments, and out of the environment of the engine's client. */
function envLines(env: Readonly<Record<string, string>>, translate: (text: string) => string): string {
  const lines = Object.entries(env).map(([name, value]) => {
    if (/^[^\s#]\S*$/.test(name) && !/[\r\n]/.test(value)) return `${name}=${translate(value)}\n`;
    throw new SandboxError('unsupported', `The variable ${JSON.stringify(name)} does not fit an engine's --env-file`, {
      remedy: 'Give it a plain name and a value of one line.',
    });
  });
  return lines.join('');
}

/** The client's exit status cannot tell an engine that failed from a command that did. The container's state can. */
async function untilStarted(
  { engine, spec, command }: Container,
  barrier: StartBarrier,
  { options }: LaunchAttempt,
): Promise<ContainerInspection> {
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    throwIfAborted(options.signal);
    const hadEnded = !isRunning(barrier.child);
    const [inspection] = await engine.inspect(spec.name);
    if (inspection && /^(running|stopped|exited)$/.test(inspection.State?.Status ?? '')) return inspection;
    if (!hadEnded) continue;
    await within(1000, barrier.stderrClosed);
    const said = barrier.stderr.read().head.trim().replaceAll('\n', ' ').slice(0, 600);
    throw NO_PROGRAM.test(said)
      ? new SandboxError('command-not-found', `${command.command} is no program of the image`)
      : new SandboxError('unavailable', said || 'it ended during set-up');
  }
  throw new SandboxError('unavailable', 'set-up did not finish');
}
