import { join } from 'node:path';
import type { Screening } from '@plugproof/api';

/** Puts a second core to work on a large check. The check is whole without it, so its failure is no error. */
export function startScreening(workerData: Screening): () => void {
  if (process.getBuiltinModule('node:os').availableParallelism() < 2) return () => {};
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  // Streams of its own keep the worker from opening ours.
  const worker = new Worker(join(__dirname, 'screen-worker.cjs'), { workerData, stdout: true, stderr: true });
  // Node 20 optimises so eagerly that its compiler would take the core that the worker needs.
  if (process.versions.v8.startsWith('11.'))
    process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=2000000');
  worker.on('error', () => {}).unref();
  return () => void worker.terminate();
}
