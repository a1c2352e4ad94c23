import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PLACES, PlugproofError } from '@plugproof/core';
import { spell } from '@plugproof/core/internal';
import { hasStackTrace, type Mishaps, stderrText } from '@plugproof/rules/internal';
import { openClient } from '@plugproof/runtime-probe';
import type { Sandboxed } from '@plugproof/sandbox-launch';
import type { RunContext } from '../../run/context.ts';
import { Processes, type Runnable, type SpawnOptions } from '../../run/processes.ts';
import type { ProbeResult } from './probe.ts';
import { listeningPorts } from './stall.ts';

/** Each sandbox has a network of its own, so both copies run in one. The second waits for a line from us. */
const TWO_COPIES = 'sleep 3600 | "$0" "$@" >/dev/null 2>&1 & read -r go; exec "$0" "$@"';

/** A server may answer just before the error of a port or a file reaches it. */
const LINGER_MS = 500;
const POLL_MS = 100;

/** Tries a server that works in other situations that hosts bring about. Each launch needs a cause in `result`. */
export async function findMishaps(runnable: Runnable, result: ProbeResult, context: RunContext): Promise<Mishaps> {
  const shutdown = result.closed?.find(
    ({ exit, endedBy, stderr }) =>
      (endedBy === 'itself' || endedBy === 'term') &&
      (exit.signal ? /SEGV|ABRT|BUS/.test(exit.signal) : exit.code !== 0 && hasStackTrace(stderrText(stderr))),
  );
  // A container has ports of its own, and starts in the folder that its image names.
  if (runnable.permit.workload.command?.container) return { shutdown };
  const { receipt, behaviour } = result.exits[0] ?? {};
  // With a network or a writable mount, a further start could do something twice in the real world.
  const isSealedOff =
    receipt?.network === 'none' && !runnable.permit.workload.sharedPaths?.some((path) => path.writable);
  if (!receipt?.verified || !isSealedOff || !behaviour) return { shutdown };
  const atStart = ({ phase }: { phase: string }) => phase === 'start-up' || phase === 'listing';
  const ports = (behaviour.listening ?? []).flatMap(
    (each) => (each.protocol === 'tcp' && atStart(each) && each.port) || [],
  );
  const path = behaviour.writes.find((write) => atStart(write) && isInWorkingFolder(write.path, runnable))?.path;

  const twoCopies: SpawnOptions = {
    withScratch: (_, { command, args }) => ({ command: '/bin/sh', args: ['-c', TWO_COPIES, command, ...args] }),
  };
  const secondCopy =
    ports.length > 0
      ? await deathOf(runnable, twoCopies, context, (process) => releaseSecond(process, ports, context))
      : undefined;
  // Claude Desktop starts its servers in the root of the disk.
  const readOnly =
    path === undefined ? undefined : await deathOf(runnable, { withScratch: () => ({ cwd: '/' }) }, context);
  return {
    shutdown,
    secondCopy: secondCopy && { ...secondCopy, ports: [...new Set(ports)] },
    readOnlyFolder: readOnly && path ? { ...readOnly, path } : undefined,
  };
}

/** A path that the command or a variable names is its user's choice, and moves with them. */
function isInWorkingFolder(path: string, { permit: { workload } }: Runnable): boolean {
  const { command, launch, values } = workload;
  if (launch.kind === 'remote' || spell(command?.cwd ?? []) !== PLACES.project) return false;
  const chosen = [...launch.args, ...Object.values({ ...launch.env, ...values })].map(spell);
  const isChosen = chosen.some(
    (text) => text === '.' || text.includes(PLACES.project) || text.includes(basename(path)),
  );
  return path.startsWith(`${PLACES.project}/`) && !isChosen;
}

/** Lets the second copy start once the first one listens. False if it never does. */
async function releaseSecond(process: Sandboxed, ports: readonly number[], { launch, signal }: RunContext) {
  for (let waited = 0; process.pid !== undefined && waited < launch.timeoutMs / 2; waited += POLL_MS) {
    if (listeningPorts(process).some((port) => ports.includes(port))) {
      process.stdin.write('\n');
      return true;
    }
    await sleep(POLL_MS, undefined, { signal });
  }
  return false;
}

/** Starts it once more, as a host would. Gives its end if it died by itself, before or just after the handshake. */
async function deathOf(
  runnable: Runnable,
  options: SpawnOptions,
  context: RunContext,
  isReady: (process: Sandboxed) => Promise<boolean> = async () => true,
) {
  const processes = new Processes(runnable, context);
  let died = false;
  try {
    const endpoint = {
      async connect() {
        const process = await processes.spawn(options);
        if (!(await isReady(process))) throw new PlugproofError('unavailable', 'the first copy did not listen');
        const { stdin, stdout, exited } = process;
        died = false;
        void exited.then(() => {
          died ||= !stdin.writableEnded;
        });
        return { stdin, stdout, exited, close: () => processes.stopOne(process) };
      },
    };
    const { launch, secrets, signal } = context;
    const client = await openClient(endpoint, { timeoutMs: launch.timeoutMs, secrets, signal });
    await sleep(LINGER_MS, undefined, { signal });
    await client.close();
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
  } finally {
    await processes.stop();
  }
  const last = (await processes.stop()).at(-1);
  return died && last?.limitsHit.length === 0 ? { exit: last.exit, stderr: last.stderr } : undefined;
}
