import type { LaunchAttempt } from '../backends/backend.ts';
import { startWithPipes } from '../children.ts';
import { SandboxError } from '../errors.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { quoteAll } from '../shell.ts';
import { StartBarrier } from '../start-barrier.ts';
import type { Command, Receipt, Scratch } from '../types.ts';
import { within } from '../wait.ts';
import type { ContainerEngine, ContainerInspection } from './engine.ts';
import type { ContainerSpec, Workarounds } from './run-arguments.ts';
import { removeIfKilled } from './windows-janitor.ts';

/** A container that is planned, and what is to run in it. */
export interface Container {
  readonly engine: ContainerEngine;
  readonly spec: ContainerSpec;
  readonly temp: TempFolder;
  readonly scratch: Scratch;
  readonly command: Required<Command>;
  /** Plants the decoys. */
  watchScratch(): void;
}

export interface Started extends Pick<Receipt, 'checks' | 'limits'> {
  readonly barrier: StartBarrier;
  readonly inspection: ContainerInspection | undefined;
  open(): void;
}

/** Runs the engine's client with these arguments, and with its streams as the container's. */
type Attach = (args: readonly string[]) => StartBarrier;

const NO_IMAGE = /no such image|image not known|unable to find image/i;
const NO_ENGINE = /cannot connect|error during connect|failed to connect|permission denied.*(docker|socket)/i;

function withRemedy(message: string, { engine, image }: ContainerSpec): SandboxError {
  const failure = (text: string, remedy?: string) => new SandboxError('unavailable', text, { remedy });
  if (NO_IMAGE.test(message)) return failure(`the image ${image} is not here`, `Run \`${engine} pull ${image}\`.`);
  if (NO_ENGINE.test(message)) return failure(message, `Start ${engine}, and check that your user may use it.`);
  return failure(message, message.includes('/bin/sh') ? 'Use an image that has /bin/sh.' : undefined);
}

/** Tries `begin`, and again once the image is fetched or an engine's error is worked around. */
export async function startContainer<T>(
  { engine, spec, temp }: Pick<Container, 'engine' | 'spec' | 'temp'>,
  attempt: LaunchAttempt,
  begin: (workarounds: Workarounds, attach: Attach) => Promise<T>,
): Promise<T> {
  const { cleanup, machine, options } = attempt;
  // If we are killed, the engine may still be creating the container. So it is removed at once, and again a little later.
  const removal = quoteAll([engine.program, ...engine.removal(spec.name)]);
  temp.ifKilled(`${removal}; sleep 1; ${removal}`);
  if (process.platform === 'win32')
    removeIfKilled([engine.program, ...engine.removal(spec.name)], machine.env, cleanup);

  const start = async (workarounds: Workarounds, pull: boolean): Promise<T> => {
    let client: StartBarrier | undefined;
    let mayExist = true;
    const remove = async () => {
      if (!mayExist) return;
      mayExist = false;
      // Stopping a client half way through `run` could leave a container that appears after we have removed it.
      client?.stdin.end();
      if (client && !(await within(10_000, client.exited))) client.child.kill('SIGKILL');
      await engine.remove(spec.name);
    };
    cleanup.add(remove);
    const attach: Attach = (args) => {
      // Podman's monitor leaves a file in its working folder when memory runs out.
      const child = startWithPipes([engine.program, ...args], { env: machine.env, cwd: temp.path }, cleanup);
      client = new StartBarrier(child, options.signal);
      // Clean-up goes backwards, and the client's streams must outlast the container.
      cleanup.add(remove);
      return client;
    };
    try {
      return await begin(workarounds, attach);
    } catch (error) {
      if (!(error instanceof SandboxError) || error.code !== 'unavailable') throw error;
      const { message } = error;
      if (NO_ENGINE.test(message) || NO_IMAGE.test(message)) mayExist = false;
      await remove().catch(() => {});
      if (!workarounds.runc && /hybrid mode not supported/.test(message))
        return start({ ...workarounds, runc: true }, pull);
      if (!workarounds.noCpuLimit && /\bcpu\b/i.test(message)) return start({ ...workarounds, noCpuLimit: true }, pull);
      if (!pull || !NO_IMAGE.test(message)) throw withRemedy(message, spec);
      const archive = await options.imageArchive?.();
      const fetching = archive ? ['load', '--quiet', '--input', archive] : ['pull', '--quiet', spec.image];
      const { failed, stderr } = await engine.run(fetching, { cancelSignal: options.signal }, temp);
      if (failed)
        throw new SandboxError(
          'unavailable',
          `${spec.image} could not be ${archive ? 'loaded' : 'pulled'}: ${stderr.trim().slice(-400)}`,
        );
      return start(workarounds, false);
    }
  };
  return start({}, attempt.pull);
}
