import type { AuditHead } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type AuditEvent, decodeLine, NEWLINE } from './audit-event.ts';
import { type Check, failed, passed } from './check.ts';

interface Entry extends Pick<AuditEvent, 'seq' | 'type' | 'prev' | 'hash'> {
  readonly line: number;
  readonly edited: boolean;
}

interface Problems {
  /** The log was changed. */
  readonly broken: string[];
  /** What a crash leaves, and also what deleting a session's last events leaves. */
  readonly cutOff: string[];
}

const SHOWN = 20;

/** Checks every session's chain and, given the head that evidence has signed, that the log holds it. */
export function verifyAuditLog(log: Uint8Array, head?: AuditHead): Check[] {
  const problems: Problems = { broken: [], cutOff: [] };
  const sessions = readSessions(Buffer.from(log.buffer, log.byteOffset, log.byteLength), problems);
  for (const [session, entries] of sessions) checkChain(session, entries, problems);
  const checks = [summarise(sessions, problems)];
  if (head) {
    const found = sessions.get(head.session)?.some((entry) => !entry.edited && entry.hash === head.hash);
    const event = `event ${head.seq} of session ${head.session}`;
    checks.push(
      found
        ? passed('audit-head', `the log holds the signed ${event}`)
        : failed('audit-head', 'head-missing', `the log does not hold the signed ${event}`),
    );
  }
  return checks;
}

function readSessions(log: Buffer, problems: Problems): Map<string, Entry[]> {
  const sessions = new Map<string, Entry[]>();
  for (let start = 0, line = 1; start < log.length; line++) {
    const found = log.indexOf(NEWLINE, start);
    const end = found === -1 ? log.length : found;
    // A checkout on Windows may have turned the line ends into CRLF.
    const bytes = log.subarray(start, log[end - 1] === 0x0d ? end - 1 : end);
    start = end + 1;
    if (bytes.length === 0) continue;
    const decoded = decodeLine(bytes);
    if ('event' in decoded) {
      const { session, seq, type, prev, hash } = decoded.event;
      const entries = sessions.get(session) ?? [];
      entries.push({ line, seq, type, prev, hash, edited: decoded.kind === 'edited' });
      sessions.set(session, entries);
      if (decoded.kind === 'edited') problems.broken.push(`line ${line}: the event was edited`);
    } else if (decoded.kind === 'torn') {
      problems.cutOff.push(`line ${line}: ${start >= log.length ? 'the last line' : 'the line'} is torn`);
    } else problems.broken.push(`line ${line}: not an audit event`);
  }
  return sessions;
}

function checkChain(session: string, entries: readonly Entry[], { broken, cutOff }: Problems): void {
  const stray = entries.find((entry, index) => entry.seq < (entries[index - 1]?.seq ?? entry.seq));
  if (stray) broken.push(`line ${stray.line}: events of session ${session} were reordered`);
  let last: Entry | undefined;
  for (const entry of entries.toSorted((a, b) => a.seq - b.seq)) {
    const next = (last?.seq ?? 0) + 1;
    const at = `line ${entry.line}`;
    if (entry.seq < next) broken.push(`${at}: event ${entry.seq} of session ${session} is repeated`);
    else if (entry.seq === next + 1) broken.push(`${at}: event ${next} of session ${session} is missing`);
    else if (entry.seq > next)
      broken.push(`${at}: events ${next} to ${entry.seq - 1} of session ${session} are missing`);
    else if (entry.prev !== (last?.hash ?? null) && !entry.edited && !last?.edited) {
      broken.push(`line ${last?.line ?? entry.line}: the event was edited, since the next one names another hash`);
    }
    last = entry;
  }
  if (last && last.type !== 'end') {
    cutOff.push(
      `line ${last.line}: session ${session} has no end event: it is still running, was killed, or its last events are missing`,
    );
  }
}

function summarise(sessions: ReadonlyMap<string, readonly Entry[]>, { broken, cutOff }: Problems): Check {
  const events = [...sessions.values()].reduce((sum, entries) => sum + entries.length, 0);
  const size = `${plural(events, 'event')} in ${plural(sessions.size, 'session')}`;
  const all = broken.concat(cutOff);
  const detail = all.length > SHOWN ? [...all.slice(0, SHOWN), `and ${all.length - SHOWN} more`] : all;
  if (broken.length > 0) return { ...failed('audit', 'broken-chain', `the chain is broken (${size})`), detail };
  if (events > 0 && cutOff.length === 0) return passed('audit', `${size}, each chain intact`);
  const message = events === 0 ? 'the log holds no event' : `intact as far as it goes, but cut off (${size})`;
  return { name: 'audit', status: 'incomplete', code: 'cut-off', message, detail };
}
