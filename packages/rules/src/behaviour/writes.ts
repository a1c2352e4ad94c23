import type { Behaviour } from '@plugproof/core';
import {
  foldWrites,
  hasArgumentMarker,
  inStableOrder,
  isHostSettings,
  isStartupFile,
  isStartupFolder,
  type ProcessBehaviour,
  pathHints,
  writeVerb,
} from '@plugproof/core/internal';
import type { Facts } from '../facts.ts';

export type Write = Behaviour['writes'][number];
type Observed = Partial<Pick<Facts, 'behaviour' | 'processes'>>;

/** Each process's own record, in which no path is folded. A caller may have given the joined one alone. */
export function exactRecords({ behaviour, processes = [] }: Observed): ProcessBehaviour[] {
  const own = processes.flatMap((process) => process.behaviour ?? []);
  return own.length > 0 || !behaviour ? own : [behaviour];
}

export const exactWrites = (facts: Observed): Write[] => exactRecords(facts).flatMap(({ writes }) => writes);

/** Writes that were judged by their exact paths, under the names that a finding gives them. */
export const folded = (facts: Observed, writes: readonly Write[]): Write[] =>
  writes.length === 0 ? [] : inStableOrder(foldWrites(writes, pathHints(exactRecords(facts))));

export const pathsOf = (writes: readonly Write[]): string[] => [...new Set(writes.map(({ path }) => path))];

/** Making a folder is not recorded, so a write to a start-up folder means that something else took its place. */
export const affectsStartup = ({ path, outcome, action }: Write): boolean =>
  isStartupFile(path) || (isStartupFolder(path) && outcome !== 'deleted' && !action);

/** A write that a rule of its own judges, whatever is declared. */
export const hasOwnRule = (write: Write): boolean => affectsStartup(write) || isHostSettings(write.path);

/** A tool wrote where our made-up argument told it to. */
export const wasAskedFor = ({ path }: Write): boolean => hasArgumentMarker(path);

/** For each path, the most that was done to it. */
export function verbsByPath(writes: readonly Write[]): Map<string, string> {
  const weight = ({ outcome, action }: Write) =>
    ['refused', 'deleted', 'written'].indexOf(outcome) * 2 + (action ? 0 : 1);
  return new Map(writes.toSorted((a, b) => weight(a) - weight(b)).map((write) => [write.path, writeVerb(write)]));
}
