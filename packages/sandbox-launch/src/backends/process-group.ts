import { execFile, type SpawnOptions } from 'node:child_process';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { isRunning, startWithPipes } from '../children.ts';
import { numberedEntries, readProc, sendSignal, type TrackedProcess, track } from '../linux/proc.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { StartBarrier } from '../start-barrier.ts';
import type { Scratch } from '../types.ts';
import { until, within } from '../wait.ts';
import { type Boundary, type LaunchAttempt, onEitherLoopback } from './backend.ts';

const dial = (host: string, port: number) =>
  new Promise<Duplex>((resolve, reject) => {
    const socket = connect({ host, port }, () => resolve(socket)).on('error', reject);
  });

/** On Linux, a child that left the process group still has this launch's scratch home in its environment. */
const escapedChildren = ({ home }: Scratch) =>
  numberedEntries('/proc').filter((pid) => `\0${readProc(`/proc/${pid}/environ`)}`.includes(`\0HOME=${home}\0`));

/** Starts a process that shares our network and process table, and controls it through its process group. */
export function startInGroup(
  argv: readonly string[],
  spawnOptions: SpawnOptions,
  scratch: Scratch,
  temp: TempFolder,
  { cleanup, options }: LaunchAttempt,
) {
  const barrier = new StartBarrier(startWithPipes(argv, spawnOptions, cleanup), options.signal);
  const { pid } = barrier.child;
  const onWindows = process.platform === 'win32';
  const kill = () => {
    if (!onWindows) return sendSignal(pid && -pid, 'SIGKILL');
    if (!isRunning(barrier.child)) return;
    execFile(`${process.env.SystemRoot}\\System32\\taskkill.exe`, ['/T', '/F', '/PID', String(pid)], () => {});
  };
  if (pid) temp.ifKilled(`kill -9 -${pid}`);
  cleanup.add(() => {
    if (isRunning(barrier.child)) kill();
    return within(5000, barrier.exited);
  });
  return {
    barrier,
    scratch,
    pid,
    hasInit: false,
    signal: (name) => (name === 'SIGTERM' && !onWindows ? barrier.child.kill(name) : kill()),
    connect: (port) => onEitherLoopback((address) => dial(address, port)),
    async settle() {
      kill();
      let left: TrackedProcess[] = [];
      await until(5000, () => {
        const fresh = escapedChildren(scratch).filter((stray) => !left.some((known) => known.pid === stray));
        left = [...left, ...fresh.map(track)].filter((stray) => stray.isAlive());
        for (const stray of left) stray.signal('SIGKILL');
        return left.length === 0;
      });
      return left.map((stray) => `process ${stray.pid}`);
    },
  } satisfies Partial<Boundary>;
}
