import type { LimitLog } from '../limit-log.ts';
import { readText } from '../machine/read-text.ts';

/** Returns a function that reads the kernel's counts of refusals for a local container. */
export function cgroupSampler(pid: number, limitLog: LimitLog): () => void {
  const groups = [...(readText(`/proc/${pid}/cgroup`) ?? '').matchAll(/^\d+:(pids|memory|):(.*)$/gm)];
  // Podman runs the process one level below the group that has the limits.
  const folders = groups.map(
    ([, controller, path = '']) => `/sys/fs/cgroup/${controller}${path.replace(/\/container$/, '')}`,
  );
  const counted = (file: string, pattern: RegExp) =>
    folders.some((folder) => pattern.test(readText(`${folder}/${file}`) ?? ''));
  return () => {
    if (counted('pids.events', /^max [1-9]/m)) limitLog.reached('processes');
    if (['memory.events', 'memory.oom_control'].some((file) => counted(file, /^oom_kill [1-9]/m)))
      limitLog.reached('memory');
  };
}
