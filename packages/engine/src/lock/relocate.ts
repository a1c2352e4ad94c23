// A server that saves its data in its own package would lose it, since what is locked is read-only.
import { posix } from 'node:path';
import { PLACES } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { type LockedServer, spellLocked, unlockWord, type WorkloadRequest } from '@plugproof/policy/internal';
import type { Inspected } from '../inspect/inspect.ts';
import { variablesReadBy } from '../workloads/server/guess/read-variables.ts';
import type { Gated } from './gate-one.ts';

const MAX_TRIES = 2;
const NAMES_A_PLACE = /_(?:FILE|PATH|DIR|DIRECTORY|FOLDER|DB)$/;
const NAMES_DATA = /(?:^|_)(?:DATA|DB|DATABASE|STORE|STORAGE|STATE|MEMORY|CACHE|LOGS?)(?:_|$)/;

const writesOf = ({ result }: Gated) => result?.exits.flatMap(({ behaviour }) => behaviour.writes) ?? [];

/** The files that it tried to save in its package. */
export const refusedInPackage = (gated: Gated): string[] =>
  writesOf(gated)
    .filter(({ outcome, action, path }) => outcome === 'refused' && !action && path.startsWith(`${PLACES.package}/`))
    .map(({ path }) => path)
    // Python does without its caches.
    .filter((path) => !path.includes('/__pycache__'));

/** The same request with each variable that may move such a file to the server's home, the likeliest first. */
export function relocations(request: WorkloadRequest, gated: Gated, { target }: Inspected): WorkloadRequest[] {
  const [path] = refusedInPackage(gated);
  if (!path) return [];
  // A file is often written under a temporary name first, such as `notes.json.1234.tmp`.
  const [file = 'data', stem = ''] = /^\.?([\w-]+)(?:\.[a-z]\w*)?/i.exec(posix.basename(path)) ?? [];
  const isNamedAfter = (name: string) => stem.length > 2 && name.includes(stem.toUpperCase().replaceAll('-', '_'));
  return variablesReadBy(target.packed ?? target.files)
    .filter(
      (name) => NAMES_A_PLACE.test(name) && (isNamedAfter(name) || NAMES_DATA.test(name)) && !(name in request.values),
    )
    .sort((a, b) => Number(isNamedAfter(b)) - Number(isNamedAfter(a)))
    .slice(0, MAX_TRIES)
    .map((name) => {
      const value: Word = /_(?:DIR|DIRECTORY|FOLDER)$/.test(name)
        ? [{ folder: 'home' }]
        : [{ folder: 'home' }, `/${file}`];
      return { ...request, values: { ...request.values, [name]: value } };
    });
}

/** A variable is kept only if the gate saw it work. */
export const isRelocated = (gated: Gated): boolean =>
  gated.report.verdict === 'pass' &&
  refusedInPackage(gated).length === 0 &&
  writesOf(gated).some(({ outcome, path }) => outcome === 'written' && path.startsWith('~/'));

/** An update keeps the path that was chosen before, since the server's data is there. */
export function withEarlierRelocation(request: WorkloadRequest, earlier: LockedServer | undefined): WorkloadRequest {
  const isOurs = (name: string) => NAMES_A_PLACE.test(name) && !earlier?.typed?.env?.includes(name);
  const moved = Object.entries(earlier?.command?.env ?? {})
    .filter(([name, word]) => isOurs(name) && /^<home>(?:\/[\w.-]+)?$/.test(spellLocked(word)))
    .map(([name, word]) => [name, unlockWord(word, String)] as const);
  return { ...request, values: { ...Object.fromEntries(moved), ...request.values } };
}
