import { PLACES } from '@plugproof/core';
import { workingTreeOf } from '../../plan/working-tree.ts';
import type { ProcessExit, Runnable } from '../../run/processes.ts';
import type { ProbeResult } from './probe.ts';

type Write = ProcessExit['behaviour']['writes'][number];

const isRefusedInTree = ({ outcome, path }: Write): boolean =>
  outcome === 'refused' && path.startsWith(`${PLACES.package}/`);

/** Development tools keep their state in hidden folders and in node_modules. Any other write would also hit its users. */
const isToolState = (write: Write): boolean => isRefusedInTree(write) && /\/(?:\.|node_modules\/)/.test(write.path);

/**
 * A working tree is read-only at first, since most servers never write there and a copy takes time. A server that
 * fails after such a write was refused is started again with a throw-away copy.
 */
export async function withWritableTree(
  runnable: Runnable,
  start: (runnable: Runnable) => Promise<ProbeResult>,
): Promise<ProbeResult> {
  const first = await start(runnable);
  const { failure, transport } = first.observation;
  const wasRefused = first.exits.some(({ behaviour }) => behaviour.writes.some(isRefusedInTree));
  // One that serves HTTP has had the copy from the start.
  if (!failure || !wasRefused || transport !== 'stdio' || workingTreeOf(runnable.permit.workload).length === 0)
    return first;
  const writable = { ...runnable, writableTree: true };
  const again = await start(writable);
  // All else that it did the first time still counts.
  const earlier = first.exits.map((exit) => ({
    ...exit,
    behaviour: { ...exit.behaviour, writes: exit.behaviour.writes.filter((write) => !isToolState(write)) },
  }));
  return { ...again, exits: [...again.exits, ...earlier] };
}
