import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Cleanup } from './cleanup.ts';
import { SandboxError } from './errors.ts';
import { inheritedFds, sendSignal } from './linux/proc.ts';
import { within } from './wait.ts';

/** Starts a process in its own session. Its streams are closed at clean-up. */
export function startChild([file = '', ...args]: readonly string[], options: SpawnOptions, cleanup: Cleanup) {
  const child = spawn(file, args, { detached: process.platform !== 'win32', windowsHide: true, ...options });
  child.on('error', () => {});
  // When the start has failed, Node signals process 0, which means our own process group.
  if (!child.pid) child.kill = () => false;
  if (!child.stdio) {
    throw new SandboxError('unavailable', 'too many open files', {
      remedy: 'Raise the limit, as with ulimit -n 1024.',
    });
  }
  // A process may end with input unread. That is reported through its exit, not as a stream error.
  for (const stream of child.stdio) stream?.on('error', () => {});
  cleanup.add(() => {
    for (const stream of child.stdio) stream?.destroy();
    child.unref();
  });
  return child;
}

/** The same, with pipes on its first descriptors and none of our other files. */
export function startWithPipes(argv: readonly string[], options: SpawnOptions, cleanup: Cleanup, pipes = 3) {
  const inherited = inheritedFds().filter((fd) => fd >= pipes);
  const blank = inherited.length > 0 ? openSync('/dev/null', 'r') : undefined;
  const stdio = Array.from({ length: Math.max(pipes - 1, ...inherited) + 1 }, (_, fd) => {
    if (fd < pipes) return 'pipe';
    return inherited.includes(fd) ? blank : 'ignore';
  });
  try {
    return startChild(argv, { ...options, stdio }, cleanup);
  } catch (cause) {
    if (blank === undefined || (cause as NodeJS.ErrnoException).code !== 'EINVAL') throw cause;
    const message = `the inherited file descriptor ${stdio.length - 1} is too high for the limit on open files`;
    throw new SandboxError('unavailable', message, { cause, remedy: 'Close it, or raise the limit with ulimit -n.' });
  } finally {
    if (blank !== undefined) closeSync(blank);
  }
}

/** Once a child has ended, its number may be another process's. */
export const isRunning = ({ pid, exitCode, signalCode }: ChildProcess): boolean =>
  pid !== undefined && exitCode === null && signalCode === null;

/** Kills a child with its process group, and waits for it to end. */
export async function killGroup(child: ChildProcess): Promise<void> {
  if (!isRunning(child)) return;
  sendSignal(child.pid && -child.pid, 'SIGKILL');
  await within(5000, new Promise((resolve) => child.on('exit', resolve)));
}
