import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import type { Screening } from '@plugproof/api';

let waiting: Worker | undefined;

/** Puts a second core to work on a large check. The check is whole without it, so its failure is no error. */
export function prepareScreening(): void {
  if (waiting || process.getBuiltinModule('node:os').availableParallelism() < 2) return;
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  // Streams of its own keep the worker from opening ours.
  waiting = new Worker(join(__dirname, 'screen-worker.cjs'), { stdout: true, stderr: true });
  waiting.on('error', () => {}).unref();
}

export function startScreening(screening: Screening): () => void {
  prepareScreening();
  const worker = waiting;
  waiting = undefined;
  worker?.postMessage(screening);
  return () => void worker?.terminate();
}
