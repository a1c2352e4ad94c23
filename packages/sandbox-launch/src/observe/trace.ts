import { closeSync, fchmodSync, fstatSync, ftruncateSync, openSync, readSync, statfsSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { LaunchAttempt } from '../backends/backend.ts';
import { field, readProc, statusOf, type TrackedProcess, track } from '../linux/proc.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { until } from '../wait.ts';
import { CallReader, type TracedCommand } from './calls.ts';
import { DATA_WRITES, TRACED_CALLS } from './traced-calls.ts';

const UNFINISHED = ' <unfinished ...>';
const CHUNK = 256 * 1024;
const ROTATE_AT = 4 * 1024 * 1024;

const tracing = (calls: readonly string[]) => ['-e', `trace=${calls.map((call) => `?${call}`).join(',')}`];

/**
 * strace, outside the sandbox, and its output read as whole calls. The output is a file that has no name once the
 * command runs: a pipe would wake us for every line, which doubles the cost of tracing.
 */
export class Trace {
  readonly #strace: readonly string[];
  readonly #attempt: LaunchAttempt;
  readonly #temp: TempFolder;
  readonly #path: string;
  readonly #fd: number;
  readonly #unfinished = new Map<number, string>();
  #traced: { tracer: TrackedProcess; main: TrackedProcess; reader: CallReader } | undefined;
  #offset = 0;
  #rest = '';
  #rotation: Promise<void> | undefined;

  constructor(strace: string, temp: TempFolder, attempt: LaunchAttempt) {
    this.#attempt = attempt;
    this.#temp = temp;
    this.#path = join(temp.path, 'trace');
    this.#fd = openSync(this.#path, 'w+');
    fchmodSync(this.#fd, 0o622);
    attempt.cleanup.add(() => {
      this.#traced = undefined;
      closeSync(this.#fd);
    });
    this.#strace = [
      // With -xx no file name can pass for syntax.
      ...[strace, '-f', '--seccomp-bpf', '-qq', '-y', '-xx', '-s', '320', '-A', '-o', this.#path],
      ...['-e', 'signal=none', '-e', `raw=${DATA_WRITES.join(',')}`],
    ];
  }

  /** Goes before a command. -DD keeps that our own child, so that it dies with us. */
  around(): string[] {
    // With no filter of ours, `fcntl` can hide a read. io_uring would hide any I/O; programs fall back without it.
    return [...this.#strace, ...tracing([...TRACED_CALLS, 'fcntl']), '-DD', '-e', 'inject=io_uring_setup:error=ENOSYS'];
  }

  /**
   * Traces a process that will load a filter of its own. strace handles a filter's stops only when it also has a
   * command to run. It runs that after attaching, so the line that `echo` prints tells us that it is ready.
   */
  attachTo(pid: string): string[] {
    return [...this.#strace, ...tracing(TRACED_CALLS), '-p', pid, '/bin/sh', '-c', 'echo'];
  }

  /** Skips our own set-up. Does nothing if our tracer did not take hold. */
  begin(command: TracedCommand): void {
    const { recorder } = this.#attempt;
    unlinkSync(this.#path);
    const pid = Number(field(statusOf(command.main), 'TracerPid'));
    this.#offset = fstatSync(this.#fd).size;
    // A process has one tracer, and when we are being traced ourselves, it is somebody else's.
    if (!readProc(`/proc/${pid}/cmdline`)?.includes(this.#path) || this.#offset === 0) return;
    this.#temp.ifKilled(`kill -9 ${pid}`);
    this.#traced = { tracer: track(pid), main: track(command.main), reader: new CallReader(command, this.#attempt) };
    recorder.traceWith(() => this.read());
  }

  /** strace prints a call before its caller goes on, so whatever led to a reply is in the file by then. */
  read(): void {
    if (!this.#traced) return;
    const { tracer, main, reader } = this.#traced;
    const disk = statfsSync(`/proc/self/fd/${this.#fd}`);
    const diskIsFull = disk.blocks > 0 && disk.bavail === 0;
    if (diskIsFull || (!tracer.isAlive() && main.isAlive())) this.#attempt.recorder.traceLost();
    const { size } = fstatSync(this.#fd);
    if (size > ROTATE_AT) this.#rotation ??= this.#rotate(tracer);
    while (this.#offset < size) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK, size - this.#offset));
      const length = readSync(this.#fd, chunk, 0, chunk.length, this.#offset);
      this.#offset += length;
      const lines = (this.#rest + chunk.toString('latin1', 0, length)).split('\n');
      this.#rest = lines.pop() ?? '';
      for (const line of lines) this.#line(line, reader);
    }
  }

  /** strace ends by itself after the last process. */
  async end(): Promise<void> {
    if (!this.#traced) return;
    const { tracer, reader } = this.#traced;
    await this.#rotation;
    if (!(await until(5000, () => !tracer.isAlive()))) tracer.signal('SIGKILL');
    this.read();
    reader.end();
  }

  /** Empties the file while the tracer stands still. That loses no line, and holds back a process that outruns us. */
  async #rotate(tracer: TrackedProcess): Promise<void> {
    tracer.signal('SIGSTOP');
    const stopped = await until(5000, () => !/^[RSD]/.test(field(statusOf(tracer.pid), 'State')));
    if (stopped && this.#traced) {
      this.read();
      ftruncateSync(this.#fd);
      this.#offset = 0;
    }
    tracer.signal('SIGCONT');
    this.#rotation = undefined;
  }

  #line(line: string, reader: CallReader): void {
    const [start = '', digits, resumed] = /^(\d+) +(<\.\.\. \w+ resumed>)?/.exec(line) ?? [];
    const pid = Number(digits);
    const call = (resumed ? (this.#unfinished.get(pid) ?? '') : '') + line.slice(start.length);
    if (resumed) this.#unfinished.delete(pid);
    else reader.begin(pid, call);
    if (call.endsWith(UNFINISHED)) this.#unfinished.set(pid, call.slice(0, -UNFINISHED.length));
    // A thread that calls execve takes over the number of its process.
    else reader.read(pid, call.endsWith('...>') ? call.replace(/ <pid changed to \d+ \.\.\.>$/, ') = 0') : call);
  }
}
