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

  push(problem: Omit<Problem, 'hosts' | 'server'>): void {
    const { hosts, server } = this;
    this.list.push({ ...problem, hosts, ...(server !== undefined && { server }) });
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

/** The message of these tells the whole cause, however many places lead to it. */
const TOLD_BY_MESSAGE: readonly ProblemKind[] = ['missing-file', 'not-shipped', 'not-executable', 'no-manifest'];

/** One cause gives one problem: equal ones pool their hosts, and an objection yields to a failure at its place. */
export function mergeProblems(problems: readonly Problem[]): Problem[] {
  const cause = ({ kind, at, message, server }: Problem) =>
    (TOLD_BY_MESSAGE.includes(kind) ? [kind, message, server] : [kind, at.file, at.pointer, at.offset, at.line]).join(
      '\0',
    );
  const failures = new Set(problems.filter(dropsSomething).map(cause));
  const merged = new Map<string, Problem>();
  for (const problem of problems) {
    if (!dropsSomething(problem) && failures.has(cause(problem))) continue;
    const key = `${cause(problem)}\0${problem.effect}\0${problem.message}`;
    const first = merged.get(key);
    merged.set(key, first ? { ...first, hosts: [...new Set([...first.hosts, ...problem.hosts])] } : problem);
  }
  return [...merged.values()];
}
