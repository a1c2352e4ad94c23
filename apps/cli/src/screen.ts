import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import type { Screening } from '@plugproof/api';

/** Node 20's compiler and collector would take the core that the worker needs, for a run too short to repay them. */
const V8_11_FLAGS =
  '--interrupt-budget=400000 --no-turbo-inlining --no-parallel-scavenge --semi-space-growth-factor=16';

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
  // Not sooner: a change of flags voids the stored bytecode that the worker starts from.
  if (worker && process.versions.v8.startsWith('11.'))
    process.getBuiltinModule('node:v8').setFlagsFromString(V8_11_FLAGS);
  return () => void worker?.terminate();
}
