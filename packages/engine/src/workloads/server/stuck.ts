// A development server that cannot start often stays up, to wait for a file to change.
import { readFileSync } from 'node:fs';
import { attempt } from '@plugproof/core/internal';
import { plainLines, stderrText } from '@plugproof/rules/internal';
import type { Sandboxed } from '@plugproof/sandbox-launch';

const POLL_MS = 500;

/** An error, and for how long a server must do nothing after it. One that will try again gets a fair wait. */
export interface DeadEnd {
  readonly error: RegExp;
  readonly idleMs: number;
}

export const READ_ONLY: DeadEnd = { error: /\bEROFS\b|read-only file system/i, idleMs: 3000 };
export const ANY_ERROR: DeadEnd = { error: /\[ERROR\]|^\w*Error\b.*:|\bEADDRINUSE\b|\bapp crashed\b/, idleMs: 10_000 };

/** Calls `end` if the process prints such an error and then all of it falls idle. Gives a way to stop watching. */
export function endIfStuck(process: Sandboxed, deadEnds: readonly DeadEnd[], end: () => void): () => void {
  let [idleMs, last] = [0, ''];
  const timer = setInterval(() => {
    const lines = plainLines(stderrText(process.stderr()));
    const reached = deadEnds.filter(({ error }) => lines.some((line) => error.test(line)));
    const activity = reached.length > 0 && process.pid !== undefined ? activityOf(process.pid) : undefined;
    if (!activity) return;
    // In tenths of a second, so that an idle server's timers hardly move it.
    const state = [process.stderrBytes(), Math.floor(activity.ticks / 10)].join();
    [idleMs, last] = [state === last && !activity.running ? idleMs + POLL_MS : 0, state];
    if (reached.every((each) => idleMs < each.idleMs)) return;
    stop();
    end();
  }, POLL_MS).unref();
  const stop = () => clearInterval(timer);
  process.exited.then(stop, stop);
  return stop;
}

/** The processor time of a process and all below it, and whether any is waiting for more. Undefined without /proc. */
function activityOf(pid: number): { ticks: number; running: boolean } | undefined {
  const read = (file: string) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'latin1'));
  const fields = read('stat')?.split(') ').at(-1)?.split(' ');
  if (!fields) return undefined;
  const children = (read(`task/${pid}/children`)?.match(/\d+/g) ?? []).flatMap(
    (child) => activityOf(Number(child)) ?? [],
  );
  return {
    ticks: children.reduce((sum, { ticks }) => sum + ticks, Number(fields[11]) + Number(fields[12])),
    running: fields[0] === 'R' || fields[0] === 'D' || children.some(({ running }) => running),
  };
}
