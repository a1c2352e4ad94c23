import type { Readable } from 'node:stream';
import type { Attempt } from '../backends/backend.ts';
import { pipesRead, within } from '../wait.ts';
import { CallReader, type Subject, TRACED_CALLS } from './calls.ts';

/** strace writes to its stderr, which is a pipe to us. The command's stderr travels on this descriptor meanwhile. */
export const TRACED_STDERR = 4;

const UNFINISHED = ' <unfinished ...>';
const MAX_LINE = 1024 * 1024;

/**
 * `-DD` keeps the sandbox our own child, so that it dies with us. `-xx` prints every string in hex, so that no file
 * name can pass for syntax. io_uring would hide I/O from the tracer; programs fall back when it is absent.
 */
export const tracePrefix = (strace: string): string[] => [
  ...[strace, '-DD', '-f', '--seccomp-bpf', '-qq', '-y', '-xx', '-s', '320', '-e', 'signal=none'],
  ...['-e', `trace=${TRACED_CALLS.map((call) => `?${call}`).join(',')}`, '-e', 'inject=io_uring_setup:error=ENOSYS'],
  ...['/bin/sh', '-c', `exec "$0" "$@" 2>&${TRACED_STDERR} ${TRACED_STDERR}>&-`],
];

/** Reads strace's output, from outside the sandbox, into whole calls. */
export class Trace {
  readonly #attempt: Attempt;
  readonly #unfinished = new Map<number, string>();
  readonly #closed: Promise<unknown>;
  #reader: CallReader | undefined;

  constructor(stream: Readable, attempt: Attempt) {
    this.#attempt = attempt;
    let rest = '';
    stream
      .on('error', () => {})
      .on('data', (chunk: Buffer) => {
        const lines = (rest + chunk.toString('latin1')).split('\n');
        rest = lines.pop()?.slice(0, MAX_LINE) ?? '';
        if (this.#reader) for (const line of lines) this.#line(line, this.#reader);
      });
    this.#closed = new Promise((resolve) => stream.on('close', resolve));
  }

  /** What came before is our own set-up. */
  async begin(subject: Subject): Promise<void> {
    await pipesRead();
    this.#reader = new CallReader(subject, this.#attempt);
    const observed = { network: 'observed', writes: 'observed', programs: 'observed', credentials: 'observed' };
    Object.assign(this.#attempt.recorder.channels, observed);
  }

  /** strace ends by itself after the last process. */
  async end(): Promise<void> {
    await within(5000, this.#closed);
    this.#reader?.end();
  }

  #line(line: string, reader: CallReader): void {
    const [, digits, resumed, text = ''] = /^(?:\[pid +(\d+)\] )?(<\.\.\. \w+ resumed>)?(.*)/.exec(line) ?? [];
    const pid = Number(digits);
    const call = resumed ? (this.#unfinished.get(pid) ?? '') + text : text;
    if (resumed) this.#unfinished.delete(pid);
    if (call.endsWith(UNFINISHED)) this.#unfinished.set(pid, call.slice(0, -UNFINISHED.length));
    // A thread that calls execve takes over the number of its process.
    else reader.read(pid, call.replace(/ <pid changed to \d+ \.\.\.>$/, ') = 0'));
  }
}
