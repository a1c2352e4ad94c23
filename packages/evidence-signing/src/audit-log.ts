import { randomUUID } from 'node:crypto';
import { closeSync, constants, fstatSync, fsyncSync, openSync, readSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { type AuditHead, type AuditSink, PlugproofError, reasonOf, redactDeep } from '@plugproof/core';
import { encodeEvent, NEWLINE } from './audit-event.ts';

export interface AuditLogOptions {
  /** Keep each event's `payload`. */
  readonly payloads?: boolean;
  /** The name that the user knows the file by. */
  readonly label?: string;
  readonly now?: () => Date;
}

export interface AuditLog extends Required<AuditSink> {
  close(): void;
}

/** Starts a session in a log that other processes may be appending to. Throws `not-written`. */
export function openAuditLog(path: string, options: AuditLogOptions = {}): AuditLog {
  const { payloads = false, label = path, now = () => new Date() } = options;
  const writing = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      throw new PlugproofError('not-written', `audit log ${label}: ${reasonOf(cause)}`, { cause });
    }
  };
  const fd = writing(() => openRegular(path));
  const secrets: string[] = [];
  let head: AuditHead = { session: randomUUID(), seq: 0, hash: '' };
  // A caller may swallow one failure. Nothing follows a lost event, so the session cannot then look whole.
  let broken: unknown;

  return {
    file: resolve(path),
    record(type, { payload, ...rest }) {
      if (broken) throw broken;
      const { session } = head;
      const seq = head.seq + 1;
      const data = redactDeep(payloads ? { ...rest, payload } : rest, secrets);
      const time = now().toISOString();
      const { line, hash } = encodeEvent({ session, seq, time, type, prev: head.hash || null, data });
      try {
        writing(() => append(fd, line));
      } catch (error) {
        broken = error;
        throw error;
      }
      head = { session, seq, hash };
    },
    conceal(values) {
      secrets.push(...values);
    },
    head: () => head,
    close() {
      broken ??= new PlugproofError('not-written', `audit log ${label}: it has been closed`);
      try {
        writing(() => fsyncSync(fd));
      } finally {
        closeSync(fd);
      }
    },
  };
}

function openRegular(path: string): number {
  const fd = openSync(
    path,
    constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | (constants.O_NONBLOCK ?? 0),
    0o600,
  );
  const problem = fstatSync(fd).isFile() ? !startsLikeLog(fd) && 'it holds something else' : 'not a regular file';
  if (!problem) return fd;
  closeSync(fd);
  throw new Error(problem);
}

/** A mistyped name must not get events appended to a key or a manifest. */
function startsLikeLog(fd: number): boolean {
  const start = Buffer.alloc(2);
  return '{"'.startsWith(start.toString('latin1', 0, readSync(fd, start, 0, 2, 0)));
}

/** One write to a file in append mode is what keeps the lines of several processes apart. */
function append(fd: number, line: string): void {
  const bytes = Buffer.from(`${endsMidLine(fd) ? '\n' : ''}${line}\n`);
  if (writeSync(fd, bytes) < bytes.length) throw new Error('only part of an event could be written');
}

function endsMidLine(fd: number): boolean {
  const last = Buffer.alloc(1);
  for (let size = fstatSync(fd).size; size > 0; ) {
    readSync(fd, last, 0, 1, size - 1);
    if (last[0] === NEWLINE) return false;
    // The size grows page by page during another's write. An empty write waits for that one to end.
    writeSync(fd, Buffer.alloc(0));
    const grown = fstatSync(fd).size;
    if (grown === size) return true;
    size = grown;
  }
  return false;
}
