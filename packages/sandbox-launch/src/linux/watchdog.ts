import { statfsSync } from 'node:fs';
import type { LaunchAttempt } from '../backends/backend.ts';
import { MAX_SCRATCH_FILES } from '../defaults.ts';
import { orUndefined } from '../errors.ts';
import { field, numberedEntries, readProc } from './proc.ts';

const MIB = 1024 * 1024;
const bytes = (text: string | undefined, name: string) => (parseInt(field(text, name), 10) || 0) * 1024;

/**
 * Whether a process has allocated far more than the limit without touching it. RLIMIT_DATA would refuse that, but stops
 * Node 24, Bun and the JVM from starting. Runtimes get extra room, and thread pools and huge reservations are ignored.
 */
function hasOverallocated(status: string | undefined, limit: number): boolean {
  const reserved = bytes(status, 'VmData');
  return Number(field(status, 'Threads')) <= 16 && reserved > limit + 768 * MIB && reserved < 32 * 1024 * MIB;
}

/** `proc` is the sandbox's own /proc. */
export function sampleProcesses(proc: string, capped: boolean, { limits, limitLog, observe }: LaunchAttempt): void {
  const pids = numberedEntries(proc);
  const statuses = pids.map((pid) => readProc(`${proc}/${pid}/status`));
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

  const tasks = sum(statuses.map((status) => Number(field(status, 'Threads'))));
  // The launcher's own processes count against the kernel's cap, and are not listed inside.
  if (capped && tasks >= limits.processes - 1) limitLog.reached('processes');
  if (tasks > limits.processes && !capped) limitLog.exceeded('processes');

  const resident = statuses.map(
    (status) => bytes(status, 'RssAnon') + bytes(status, 'RssShmem') + bytes(status, 'VmSwap'),
  );
  // Forks share pages. The exact figure is slow to read, so it only confirms.
  const share = (pid: number, index: number) => {
    const rollup = readProc(`${proc}/${pid}/smaps_rollup`);
    return rollup ? bytes(rollup, 'Pss') + bytes(rollup, 'SwapPss') : (resident[index] ?? 0);
  };
  const over = sum(resident) > limits.memoryBytes && sum(pids.map(share)) > limits.memoryBytes;
  // Untouched memory costs the machine nothing, and an allocator gathers it over days. Only a run under test is ended for it.
  const overallocated = observe && statuses.some((status) => hasOverallocated(status, limits.memoryBytes));
  if (over || overallocated) limitLog.exceeded('memory');
}

export function sampleTmpfs(folders: readonly string[], { limitLog }: LaunchAttempt): void {
  for (const usage of folders.map((folder) => orUndefined(() => statfsSync(folder)))) {
    if (usage?.bavail === 0) limitLog.reached('scratch');
    if (usage && usage.files - usage.ffree > MAX_SCRATCH_FILES) limitLog.exceeded('scratch');
  }
}
