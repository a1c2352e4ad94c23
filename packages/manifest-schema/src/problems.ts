import type { HostId, Place } from '@plugproof/core';
import type { Problem, ProblemKind } from './model.ts';

export type Effect = Problem['effect'];

/**
 * Collects what one reader sees go wrong. A message names no host where another host could share the fault: equal
 * problems then become one, and the report lists their hosts.
 */
export class Problems {
  constructor(
    readonly hosts: readonly HostId[],
    readonly list: Problem[] = [],
    private readonly server?: string,
  ) {}

  add(effect: Effect, kind: ProblemKind, at: Place, message: string, fix?: string): void {
    this.push({ kind, effect, at, message, ...(fix && { fix }) });
  }

  push({ kind, effect, ...rest }: Omit<Problem, 'hosts' | 'server'>): void {
    const { hosts, server } = this;
    this.list.push({ kind, effect, hosts, ...rest, ...(server !== undefined && { server }) });
  }

  /** Adds to the same list, naming the server. */
  forServer(name: string): Problems {
    return new Problems(this.hosts, this.list, name);
  }

  /** Whether the host refuses the whole package. */
  get rejected(): boolean {
    return this.list.some((problem) => problem.effect === 'reject');
  }

  /** Runs some checks, and says whether they found nothing that makes the host drop the part. */
  survives(checks: () => void): boolean {
    const from = this.list.length;
    checks();
    return !this.list.slice(from).some(dropsSomething);
  }
}

export const dropsSomething = ({ effect }: Problem): boolean => effect === 'reject' || effect === 'skip';

/** Problems of these kinds are the same when their messages are, however many places name the file. */
const MERGED_BY_MESSAGE: readonly ProblemKind[] = ['missing-file', 'not-shipped', 'not-executable', 'no-manifest'];

/** Merges equal problems into one that lists all their hosts, and drops a warning where the same place has an error. */
export function mergeProblems(problems: readonly Problem[]): Problem[] {
  const cause = ({ kind, at, message, server }: Problem) =>
    (MERGED_BY_MESSAGE.includes(kind) ? [kind, message, server] : [kind, at.file, at.pointer, at.offset, at.line]).join(
      '\0',
    );
  const failures = new Set(problems.filter(dropsSomething).map(cause));
  const kept = problems.filter((problem) => dropsSomething(problem) || !failures.has(cause(problem)));
  return poolHosts(kept, (problem) => `${cause(problem)}\0${problem.effect}\0${problem.message}`);
}

/** Makes one item of those that have the same key, with the hosts of them all. */
export function poolHosts<T extends { readonly hosts: readonly HostId[] }>(
  items: T[],
  keyOf: (item: T) => string,
): T[] {
  const pooled = new Map<string, T>();
  for (const item of items) {
    const first = pooled.get(keyOf(item));
    pooled.set(keyOf(item), first ? { ...first, hosts: [...new Set([...first.hosts, ...item.hosts])] } : item);
  }
  return [...pooled.values()];
}
