import { execFile, type SpawnOptions } from 'node:child_process';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { isRunning, startWithPipes } from '../children.ts';
import { numberedEntries, readProc, sendSignal, type TrackedProcess, track } from '../linux/proc.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { quote } from '../shell.ts';
import { StartBarrier } from '../start-barrier.ts';
import type { Scratch } from '../types.ts';
import { until, within } from '../wait.ts';
import { type Boundary, type LaunchAttempt, onEitherLoopback } from './backend.ts';

const dial = (host: string, port: number) =>
  new Promise<Duplex>((resolve, reject) => {
    const socket = connect({ host, port }, () => resolve(socket)).on('error', reject);
  });

/** On Linux, a child that left the process group still has this variable of the launch's in its environment. */
const escapedChildren = (mark: string) =>
  numberedEntries('/proc').filter((pid) => `\0${readProc(`/proc/${pid}/environ`)}`.includes(`\0${mark}\0`));

/** The same search, for the janitor. */
const killMarked = (mark: string) =>
  `for file in $(grep -lszxF ${quote(mark)} /proc/[0-9]*/environ); do file=\${file%/*}; kill -9 \${file##*/}; done`;

/** Starts a process that shares our network and process table, and controls it through its process group. */
export function startInGroup(
  argv: readonly string[],
  spawnOptions: SpawnOptions,
  scratch: Scratch,
  temp: TempFolder,
  { cleanup, options, home }: LaunchAttempt,
) {
  const barrier = new StartBarrier(startWithPipes(argv, spawnOptions, cleanup), options.signal);
  const { pid } = barrier.child;
  const onWindows = process.platform === 'win32';
  const kill = () => {
    if (!onWindows) return sendSignal(pid && -pid, 'SIGKILL');
    if (!isRunning(barrier.child)) return;
    execFile(`${process.env.SystemRoot}\\System32\\taskkill.exe`, ['/T', '/F', '/PID', String(pid)], () => {});
  };
  // A home that is kept may be another launch's too.
  const mark = home ? `TMPDIR=${scratch.tmp}` : `HOME=${scratch.home}`;
  if (process.platform === 'linux') temp.ifKilled(killMarked(mark));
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
        const fresh = escapedChildren(mark).filter((stray) => !left.some((known) => known.pid === stray));
        left = [...left, ...fresh.map(track)].filter((stray) => stray.isAlive());
        for (const stray of left) stray.signal('SIGKILL');
        return left.length === 0;
      });
      return left.map((stray) => `process ${stray.pid}`);
    },
  } satisfies Partial<Boundary>;
}
