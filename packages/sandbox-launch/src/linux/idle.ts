import { pipesRead } from '../wait.ts';
import { field, numberedEntries, readProc } from './proc.ts';

/** A server may start an update check and not wait for it. */
const START_UP_WAIT_MS = 10_000;
/** All that one process is waited for after that, so that one that never rests is not held up at each phase. */
const TOTAL_WAIT_MS = 2000;

/** How often each thread has gone to sleep. Undefined while any is running, on the disk or held by the tracer. */
function sleepCounts(proc: string): string | undefined {
  const statuses = numberedEntries(proc).flatMap((pid) =>
    numberedEntries(`${proc}/${pid}/task`).map((thread) => readProc(`${proc}/${pid}/task/${thread}/status`)),
  );
  if (statuses.some((status) => /^[RDt]/.test(field(status, 'State')))) return undefined;
  return statuses.map((status) => field(status, 'voluntary_ctxt_switches')).join();
}

/**
 * Returns a function that waits until everything in the sandbox is asleep. Without it, work that a server began and did
 * not wait for, such as a look-up, would fall in one phase or the next by chance. `proc` is the sandbox's own /proc.
 * `waitsForUs` tells of work that we are doing for it.
 */
export function idleWaiter(proc: string, waitsForUs: () => boolean): () => Promise<void> {
  let left: number | undefined;
  return async () => {
    const began = Date.now();
    const deadline = began + (left ?? START_UP_WAIT_MS);
    while (Date.now() < deadline) {
      const before = waitsForUs() ? undefined : sleepCounts(proc);
      // Looking takes CPU time from the very work that we wait for.
      const pause = Date.now() - began < 200 ? 1 : 20;
      // A thread may be asleep because it is waiting for our resolver, which takes two turns to accept and answer.
      if (before === undefined) await new Promise((resolve) => setTimeout(resolve, pause));
      else await pipesRead().then(pipesRead);
      if (before !== undefined && before === sleepCounts(proc) && !waitsForUs()) break;
    }
    left = left === undefined ? TOTAL_WAIT_MS : deadline - Date.now();
  };
}
