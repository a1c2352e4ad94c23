import type { ScorecardRow, Severity } from '@plugproof/core';
import type { CheckId } from './catalog.ts';
import type { Interruption } from './run.ts';
import type { Violation } from './types.ts';

export interface FailedCheck extends Violation {
  /** Faults of one check become one violation, unless they name different causes. */
  readonly cause?: string;
  /** The part of a result that is at fault, so that a second check does not report it again. */
  readonly field?: string;
}

export type Mark = Pick<ScorecardRow, 'status' | 'reason' | 'code'>;

const RANK = { 'not-checked': 0, pass: 1, fail: 2 } as const;
const MAX_FAULTS_PER_CHECK = 1000;

/** What was learnt about one era of a server, over all the processes that it took. */
export class Ledger {
  /** Known once the handshake is done. */
  revision: string | undefined;
  readonly checks = new Map<CheckId, Mark>();
  readonly methods = new Map<string, Mark>();
  /** The first lines on stdout that were not messages. */
  readonly printed = new Set<string>();
  /** Which faults are warnings at most, because made-up arguments may have caused them. */
  excuses: (check: CheckId) => boolean = () => false;
  private readonly found = new Map<CheckId, Map<string, FailedCheck>>();

  get faults(): FailedCheck[] {
    return [...this.found.values()].flatMap((faults) => [...faults.values()]);
  }

  pass(check: CheckId, reason?: string): void {
    keepWorst(this.checks, check, { status: 'pass', reason });
  }

  skip(check: CheckId, why: string | Interruption): void {
    const reason = typeof why === 'string' ? why : why.message;
    const limited = typeof why !== 'string' && why.kind === 'rate-limited';
    const mark: Mark = { status: 'not-checked', reason, ...(limited && { code: 'rate-limited' }) };
    // A check whose other parts passed was still not made in full.
    if (limited && !this.failed(check)) this.checks.set(check, mark);
    else keepWorst(this.checks, check, mark);
  }

  fail(
    check: CheckId,
    usual: Severity,
    message: string,
    more: Omit<FailedCheck, 'check' | 'severity' | 'message'> = {},
  ) {
    const severity = usual === 'error' && this.excuses(check) ? 'warning' : usual;
    keepWorst(this.checks, check, { status: 'fail', reason: message });
    const faults = this.found.get(check) ?? new Map<string, FailedCheck>();
    this.found.set(check, faults);
    if (faults.size < MAX_FAULTS_PER_CHECK && !faults.has(message))
      faults.set(message, { check, severity, message, ...more });
  }

  failed(check: CheckId): boolean {
    return this.checks.get(check)?.status === 'fail';
  }

  hasError(check: CheckId): boolean {
    return [...(this.found.get(check)?.values() ?? [])].some(({ severity }) => severity === 'error');
  }

  /** Leaves the row failed but reports nothing, because another finding has the same cause. */
  withdraw(check: CheckId): void {
    this.found.delete(check);
  }

  method(name: string, status: Mark['status'], reason?: string, code?: Mark['code']): void {
    keepWorst(this.methods, name, { status, reason, ...(code && { code }) });
  }
}

function keepWorst<Key>(marks: Map<Key, Mark>, key: Key, mark: Mark): void {
  const known = marks.get(key);
  if (known?.code === 'rate-limited' && mark.status === 'pass') return;
  if (!known || RANK[mark.status] > RANK[known.status]) marks.set(key, mark);
}
