import type { SpawnOptions } from 'node:child_process';
import type { Readable } from 'node:stream';
import { killGroup, startChild } from '../children.ts';
import type { Cleanup } from '../cleanup.ts';
import type { Trace } from '../observe/trace.ts';

/**
 * Starts strace on the process that the builder names on `info`, and calls `ready` once it has attached or failed to.
 * Either way the launch is safe: with no tracer, the filter fails the `execve` of the start barrier's shell.
 */
export function attachTracer(info: Readable, trace: Trace, options: SpawnOptions, cleanup: Cleanup, ready: () => void) {
  let said = '';
  const hear = (chunk: Buffer) => {
    said += chunk.toString('latin1');
    const pid = /"child-pid": *(\d+)\D/.exec(said)?.[1];
    if (!pid) return;
    info.off('data', hear);
    try {
      const tracer = startChild(trace.attachTo(pid), { ...options, stdio: ['ignore', 'pipe', 'ignore'] }, cleanup);
      // The whole group: strace forks helpers as it starts, and one that outlives it stays stopped for good.
      cleanup.add(() => killGroup(tracer));
      tracer.on('error', ready).on('exit', ready).stdout?.on('error', ready).on('data', ready);
    } catch {
      ready();
    }
  };
  info.on('error', ready).on('data', hear);
}
