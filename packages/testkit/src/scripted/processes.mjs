// The hosts' sandbox has its own /proc, so all that it lists was started there.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Only a process that would stay for good makes a test wait this long. */
const PATIENCE_MS = 30_000;

/** Every live process but this one and the sandbox's first. */
export function otherProcesses() {
  const pids = readdirSync('/proc').map(Number);
  return pids
    .filter((pid) => pid > 1 && pid !== process.pid)
    .flatMap((pid) => {
      try {
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
        const parent = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
        // One that has ended, and waits to be collected, has no command line.
        return command ? [{ pid, parent, command }] : [];
      } catch {
        return [];
      }
    });
}

export async function untilNoneLeft() {
  const deadline = Date.now() + PATIENCE_MS;
  while (otherProcesses().length > 0 && Date.now() < deadline) await sleep(50);
}
