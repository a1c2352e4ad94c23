// A development server that cannot start often stays up, to wait for a file to change.
import { readFileSync } from 'node:fs';
import { attempt } from '@plugproof/core/internal';
import { plainLines, stderrText } from '@plugproof/rules/internal';
import type { Sandboxed } from '@plugproof/sandbox-launch';

const POLL_MS = 500;

/** What the timers of an idle server may use in one poll, in hundredths of a second. */
const IDLE_TICKS = 4;

/** An error, and for how long a server must do nothing after it. One that will try again gets a fair wait. */
export interface DeadEnd {
  readonly error: RegExp;
  readonly idleMs: number;
}

export const READ_ONLY: DeadEnd = { error: /\bEROFS\b|read-only file system/i, idleMs: 3000 };
export const ANY_ERROR: DeadEnd = { error: /\[ERROR\]|^\w*Error\b.*:|\bEADDRINUSE\b|\bapp crashed\b/, idleMs: 10_000 };

/** Calls `end` if the process prints such an error and then all of it falls idle. Gives a way to stop watching. */
export function endIfStuck(process: Sandboxed, deadEnds: readonly DeadEnd[], end: () => void): () => void {
  let [idleMs, ticks, printed] = [0, 0, 0];
  const timer = setInterval(() => {
    const lines = plainLines(stderrText(process.stderr()));
    const reached = deadEnds.filter(({ error }) => lines.some((line) => error.test(line)));
    const activity = reached.length > 0 && process.pid !== undefined ? activityOf(process.pid) : undefined;
    if (!activity) return;
    const isIdle = !activity.running && activity.ticks - ticks <= IDLE_TICKS && process.stderrBytes() === printed;
    [idleMs, ticks, printed] = [isIdle ? idleMs + POLL_MS : 0, activity.ticks, process.stderrBytes()];
    if (reached.every((each) => idleMs < each.idleMs)) return;
    stop();
    end();
  }, POLL_MS).unref();
  const stop = () => clearInterval(timer);
  process.exited.then(stop, stop);
  return stop;
}

/** The processor time of a process and all below it, and whether any is waiting for more. Undefined without /proc. */
export function activityOf(pid: number): { ticks: number; running: boolean } | undefined {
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
