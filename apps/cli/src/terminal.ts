import { fstatSync, writeSync } from 'node:fs';
import { type CommonOptions, defuseCommands, PlugproofError, type ProgressEvent, printable } from '@plugproof/api';
import { reasonOf } from '@plugproof/api/internal';

/** The results could not be written to stdout. */
export class StdoutError extends PlugproofError {}

/** All that a command may do to the outside world. */
export interface Terminal {
  /** Results, to stdout. */
  out(data: string | Uint8Array): void;
  /** Lines of results that may hold a target's text, to stdout. */
  print(lines: readonly string[]): void;
  /** One line of messages, to stderr. */
  err(line: string): void;
  /** Asks for yes or no. Undefined when there is nobody to ask. */
  confirm(question: string): Promise<boolean | undefined>;
  /** stdout is a terminal. */
  readonly interactive: boolean;
  readonly color: boolean;
  readonly width: number;
  /** To spread into the options of an API call. */
  readonly common: Required<Pick<CommonOptions, 'cwd' | 'env' | 'signal' | 'onProgress'>>;
}

export function createTerminal(signal: AbortSignal): Terminal {
  const { env } = process;
  const interactive = isTerminal(1);
  const live = isTerminal(2) && env.TERM !== 'dumb';
  let showingProgress = false;
  const clear = () => {
    if (showingProgress) write(2, '\r\x1b[2K');
    showingProgress = false;
  };
  const out = (data: string | Uint8Array) => {
    clear();
    write(1, data);
  };
  const err = (line: string) => {
    clear();
    write(2, `${defuseCommands(line)}\n`);
  };
  const onProgress = (event: ProgressEvent) => {
    if (event.type === 'transcript')
      err(printable(`${event.server} ${event.direction === 'sent' ? '>' : '<'} ${event.line}`));
    else if (live) {
      const line = printable([event.server ?? event.target, event.message].filter(Boolean).join(': '));
      write(2, `\r\x1b[2K… ${line.slice(0, (process.stderr.columns || 80) - 3)}`);
      showingProgress = true;
    }
  };
  const forced = env.FORCE_COLOR !== undefined && env.FORCE_COLOR !== '0';
  return {
    out,
    print: (lines) => out(`${defuseCommands(lines.map(printable).join('\n'))}\n`),
    err,
    async confirm(question) {
      if (!interactive || !isTerminal(0)) return undefined;
      clear();
      const { createInterface } = process.getBuiltinModule('node:readline/promises');
      const lines = createInterface({ input: process.stdin, output: process.stdout, terminal: false });
      const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
      const answer = await Promise.race([lines.question(`${question} [y/N] `, { signal }), closed]).catch(() => '');
      lines.close();
      return /^y(?:es)?$/i.test(answer.trim());
    },
    interactive,
    color: !env.NO_COLOR && (forced || (interactive && env.TERM !== 'dumb')),
    width: interactive ? Math.min(process.stdout.columns || 100, 120) : 100,
    // The working folder may have been deleted, and help must work without one.
    get common() {
      return { cwd: process.cwd(), env, signal, onProgress };
    },
  };
}

/** `process.stdout` loads Node's whole stream and network stack, so it is touched only for a character device. */
function isTerminal(fd: 0 | 1 | 2): boolean {
  try {
    return fstatSync(fd).isCharacterDevice() && process.getBuiltinModule('node:tty').isatty(fd);
  } catch {
    return false;
  }
}

function write(fd: 1 | 2, data: string | Uint8Array): void {
  // A Windows console needs Node's own conversion from UTF-8.
  if (process.platform === 'win32' && isTerminal(fd)) {
    (fd === 1 ? process.stdout : process.stderr).write(data);
    return;
  }
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (code === 'EAGAIN') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
      else if (fd === 2) return;
      else {
        const reason = code === 'EPIPE' ? 'the reader closed the pipe' : reasonOf(cause);
        throw new StdoutError('not-written', `standard output: ${reason}`, { cause });
      }
    }
  }
}
