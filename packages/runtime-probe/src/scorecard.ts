import { compareText, type ScorecardRow, SEVERITIES } from '@plugproof/core';
import { applies, CHECKS, type CheckId, type CheckInfo } from './catalog.ts';
import type { FailedCheck, Ledger, Mark } from './ledger.ts';
import { MODERN } from './revisions.ts';
import type { Run } from './run.ts';
import type { Failure, Violation } from './types.ts';

const SHARED_METHODS = [
  'tools/list',
  'tools/call',
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'completion/complete',
];
const LEGACY_METHODS = ['initialize', 'ping', ...SHARED_METHODS, 'logging/setLevel'];
const MODERN_METHODS = ['server/discover', ...SHARED_METHODS, 'subscriptions/listen'];
const CHECK_IDS = Object.keys(CHECKS) as CheckId[];
const DETAIL_LINES = 8;

/** A row for each method and check of each era, then one for each check that belongs to none of them. */
export function scorecard(ledgers: readonly Ledger[], run: Run, failure: Failure | undefined): ScorecardRow[] {
  const rows: ScorecardRow[] = [];
  const cutShort = failure && `cut short: ${failure.message}`;
  for (const { revision, methods, checks } of ledgers) {
    const unopened = methods.size === 0 ? 'it needs a fresh process' : undefined;
    for (const id of revision === MODERN ? MODERN_METHODS : LEGACY_METHODS) {
      const mark = methods.get(id) ?? unusedMethod(id, cutShort ?? unopened);
      rows.push({ id, kind: 'method', title: id, ...mark, revision });
    }
    for (const id of CHECK_IDS) {
      const { title, calls }: CheckInfo = CHECKS[id];
      if (!applies(id, run.transport, revision) && checks.get(id)?.status !== 'fail') continue;
      const unseen = calls ? 'no call gave a result that shows it' : 'the server was busy or had stopped';
      const mark = checks.get(id) ?? { status: 'not-checked', reason: cutShort ?? unopened ?? unseen };
      rows.push({ id, kind: 'check', title, ...mark, revision });
    }
  }
  for (const id of CHECK_IDS.filter((check) => !rows.some((row) => row.kind === 'check' && row.id === check))) {
    const reason = applies(id, run.transport, undefined)
      ? 'not part of the revisions that it speaks'
      : `not part of ${run.transport}`;
    rows.push({ id, kind: 'check', title: CHECKS[id].title, status: 'not-checked', reason, applies: false });
  }
  return rows;
}

function unusedMethod(method: string, interruption: string | undefined): Mark {
  const status = 'not-checked';
  if (interruption) return { status, reason: interruption, code: 'cut-short' };
  return /\/(?:call|get|read|complete)$/.test(method)
    ? { status, reason: 'not called', code: 'not-called' }
    : { status, reason: 'not offered', code: 'not-offered' };
}

/** Gives one violation for each cause, however many tools, methods and eras showed it. */
export function violations(ledgers: readonly Ledger[]): Violation[] {
  const groups = new Map<string, Map<string, FailedCheck>>();
  for (const fault of ledgers.flatMap((ledger) => ledger.faults)) {
    const key = `${fault.check} ${fault.cause ?? ''}`;
    groups.set(key, (groups.get(key) ?? new Map<string, FailedCheck>()).set(fault.message, fault));
  }
  const merged = [...groups.values()].flatMap((group): Violation[] => {
    const [first, ...rest] = [...group.values()].sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        compareText(a.subject ?? '', b.subject ?? ''),
    );
    if (!first) return [];
    const more = rest.length > DETAIL_LINES ? [`and ${rest.length - DETAIL_LINES} more`] : [];
    const detail = [...(first.detail ?? []), ...rest.slice(0, DETAIL_LINES).map(({ message }) => message), ...more];
    const { check, severity, message, subject } = first;
    return [
      { check, severity, message, ...(subject !== undefined && { subject }), ...(detail.length > 0 && { detail }) },
    ];
  });
  const order = (violation: Violation) => CHECK_IDS.indexOf(violation.check);
  return merged.sort((a, b) => order(a) - order(b) || compareText(a.message, b.message));
}
