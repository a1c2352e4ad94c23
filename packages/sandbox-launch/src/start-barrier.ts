import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { orUndefined, SandboxError } from './errors.ts';
import { StreamExcerpt } from './excerpt.ts';
import { quote, quoteAll } from './shell.ts';
import type { Exit } from './types.ts';
import { within } from './wait.ts';

/**
 * The first thing to run inside a boundary: a shell that runs each line of its stdin. The command and its environment
 * come in the last line, so they show in no process's arguments and cannot affect the set-up. If the launcher
 * dies, the shell reads the end of its input and nothing runs.
 */
export const BARRIER_SCRIPT = `_nl='\n'; while IFS= read -r _order; do eval "$_order"; done; exit 125`;

const DONE = '::barrier::\n';
const TIMEOUT_MS = 120_000;
const MAX_ANSWER = 4 * 1024 * 1024;
const MAX_EARLY_STDERR = 4 * 1024 * 1024;

export interface StartCommand {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
  /** Why a direct `execve` would fail, where a shell would hide or garble the cause. */
  readonly fault?: string | undefined;
  /** The words that start `env`. */
  readonly envProgram?: readonly string[];
}

/** Names that a shell cannot export, or treats as its own. */
export const needsEnvProgram = (name: string): boolean =>
  !/^[A-Za-z_]\w*$/.test(name) || /^(OPTIND|E?UID|PPID|SHELLOPTS|BASHOPTS|RANDOM|SECONDS|LINENO)$/.test(name);

function startScript({ file, args, env, cwd, fault, envProgram = ['/usr/bin/env'] }: StartCommand): string {
  if (fault) return `printf '%s\\n' ${quote(`${file}: ${fault}`)} >&2; exit 126`;
  const exported: string[] = [];
  const unset: string[] = [];
  const renamed: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    const carrier = needsEnvProgram(name) ? `_carried${renamed.length}` : name;
    exported.push(`${carrier}=${value}`);
    if (carrier === name) continue;
    // `env -S` expands the variable itself, which keeps the value out of its arguments.
    unset.push(`-u ${carrier}`);
    renamed.push(`'${name.replace(/['\\]/g, '\\$&')}'=\${${carrier}}`);
  }
  const through = renamed.length > 0 ? [...envProgram, '-S', [...unset, '--', ...renamed].join(' ')] : [];
  const command = quoteAll([...through, file, ...args]);
  return `cd -- ${quote(cwd)} || exit 126; unset PWD OLDPWD SHLVL; export ${quoteAll(exported)}; exec ${command}`;
}

/** Our end of the shell that waits inside the boundary until that has been checked. */
export class StartBarrier {
  readonly child: ChildProcess;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly exited: Promise<Exit>;
  readonly stderrClosed: Promise<unknown>;
  stderr = new StreamExcerpt();
  readonly #signal: AbortSignal | undefined;
  /** A container with no shell runs its command before the launch is known to have worked. Its words wait here. */
  #early: Buffer[] = [];
  #onStderr = (chunk: Buffer) => {
    if (this.stderr.bytes <= MAX_EARLY_STDERR) this.#early.push(chunk);
  };

  constructor(child: ChildProcess, signal: AbortSignal | undefined) {
    const { stdin, stdout, stderr } = child as ChildProcessWithoutNullStreams;
    this.exited = new Promise((resolve) => {
      child.on('exit', (code, name) => resolve({ code, signal: name }));
      child.on('error', (error) => {
        this.stderr.add(Buffer.from(error.message));
        resolve({ code: 127, signal: null });
      });
    });
    this.child = child;
    this.stdin = stdin;
    this.stdout = stdout;
    this.#signal = signal;
    stderr.on('data', (chunk: Buffer) => this.addStderr(chunk));
    this.stderrClosed = new Promise((resolve) => stderr.on('close', resolve));
  }

  /** Runs shell commands inside the boundary and returns what they printed. */
  async ask(order: string): Promise<string> {
    let answer = '';
    let wake = () => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const collect = (chunk: Buffer) => {
      answer += chunk.toString('latin1');
      if (answer.endsWith(DONE) || answer.length > MAX_ANSWER) wake();
    };
    this.stdout.on('data', collect).resume();
    this.#signal?.addEventListener('abort', wake);
    this.exited.then(() => within(1000, this.stderrClosed)).then(wake);
    this.#send(`${order}; echo ${DONE.trim()}`);
    const inTime = this.#signal?.aborted || (await within(TIMEOUT_MS, woken));
    this.stdout.off('data', collect).pause();
    this.#signal?.removeEventListener('abort', wake);
    throwIfAborted(this.#signal);
    if (answer.endsWith(DONE)) return Buffer.from(answer.slice(0, -DONE.length), 'latin1').toString();
    const said = this.stderr.read().head.trim().split('\n').slice(0, 4).join(' ').slice(0, 600);
    throw new SandboxError('unavailable', said || (inTime ? 'it ended during set-up' : 'set-up did not finish'));
  }

  open(start: StartCommand): void {
    this.stderr = new StreamExcerpt();
    this.#early = [];
    this.#send(startScript(start));
  }

  addStderr(chunk: Buffer): void {
    this.stderr.add(chunk);
    this.#onStderr(chunk);
  }

  /** Passes on what the command has written to stderr, and all that it writes from now on. */
  forwardStderr(listener: ((chunk: Buffer) => void) | undefined): void {
    this.#onStderr = (chunk) => orUndefined(() => listener?.(chunk));
    for (const chunk of this.#early.splice(0)) this.#onStderr(chunk);
  }

  /** The shell reads one line at a time, so a line break, which is always inside single quotes, is sent as a variable. */
  #send(order: string): void {
    this.stdin.write(`${order.replaceAll('\n', `'"$_nl"'`)}\n`);
  }
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new SandboxError('aborted', 'The launch was aborted', { cause: signal.reason });
}
