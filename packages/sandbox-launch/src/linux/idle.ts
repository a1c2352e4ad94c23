import { pipesRead } from '../wait.ts';
import { field, numberedEntries, readProc } from './proc.ts';

/** All that one process is ever waited for, so that one that never rests is not held up at each phase. */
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
 */
export function idleWaiter(proc: string): () => Promise<void> {
  let left = TOTAL_WAIT_MS;
  return async () => {
    const deadline = Date.now() + left;
    while (Date.now() < deadline) {
      const before = sleepCounts(proc);
      // A thread may be asleep because it is waiting for our resolver, which takes two turns to accept and answer.
      if (before === undefined) await new Promise((resolve) => setTimeout(resolve, 1));
      else await pipesRead().then(pipesRead);
      if (before !== undefined && before === sleepCounts(proc)) break;
    }
    left = deadline - Date.now();
  };
}
