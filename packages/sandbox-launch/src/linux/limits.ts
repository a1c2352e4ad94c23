import { writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { limitsWith } from '../backends/backend.ts';
import { orUndefined } from '../errors.ts';
import { quoteAll } from '../shell.ts';
import type { Limits, Receipt } from '../types.ts';
import { field, hardProcessLimit, statusOf } from './proc.ts';

function allowedCpus(pid: number | 'self'): number[] {
  return field(statusOf(pid), 'Cpus_allowed_list')
    .split(',')
    .flatMap((range) => {
      const [first = 0, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    });
}

/** Before Linux 5.14 the cap counts all of a user's processes, not just those of one user namespace. */
function countsPerNamespace(): boolean {
  const [major = 0, minor = 0] = release().split('.').map(Number);
  return major > 5 || (major === 5 && minor >= 14);
}

/** Commands for the waiting shell. Fewer CPUs also keep thread pools, which runtimes size by them, under the process cap. */
export function limitCommands({ processes, cpus }: Limits, taskset: readonly string[]): string {
  const orders = ['ulimit -c 0'];
  if (countsPerNamespace()) orders.push(`ulimit -u ${processes} || ulimit -p ${processes}`);
  const ours = allowedCpus('self');
  const count = Math.min(ours.length, Math.ceil(cpus));
  if (ours.length > count) {
    const first = Math.floor(Math.random() * (ours.length - count + 1));
    orders.push(`${quoteAll(taskset)} -cp ${ours.slice(first, first + count).join(',')} $$`);
  }
  return `{ ${orders.join('; ')}; } >/dev/null 2>&1`;
}

/** Reads back the limits that took effect. */
export function appliedLimits(pid: number, limits: Limits): Receipt['limits'] {
  // Should the machine run out of memory before the watchdog acts, the kernel takes the sandbox first.
  orUndefined(() => writeFileSync(`/proc/${pid}/oom_score_adj`, '1000'));
  return limitsWith(limits, {
    memoryBytes: 'best-effort',
    processes: hardProcessLimit(pid) <= limits.processes ? 'enforced' : 'best-effort',
    scratchBytes: 'enforced',
    cpus: allowedCpus(pid).length <= Math.ceil(limits.cpus) ? 'best-effort' : 'not-enforced',
  });
}
