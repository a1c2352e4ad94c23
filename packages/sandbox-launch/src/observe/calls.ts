import { posix } from 'node:path';
import type { LaunchAttempt } from '../backends/backend.ts';
import { type AddressBook, isOwnName } from '../egress/address-book.ts';
import type { Syscall } from '../linux/syscalls.ts';
import type { Behaviour } from '../types.ts';
import { questionOf } from './dns.ts';
import { SignalJudge } from './signals.ts';
import {
  FILES,
  FOLDERS,
  FORKS,
  MODES,
  OPENS,
  REMOVALS,
  RENAMES,
  SOCKETS,
  STARTS,
  SYMLINKS,
  TIMES,
} from './traced-calls.ts';

/** The command under the tracer. */
export interface TracedCommand {
  readonly main: number;
  /** Its number in its own process namespace. */
  readonly mainInside: number;
  readonly cwd: string;
  /** How many programs pass the command on before it really starts, as `#!/usr/bin/env` does. */
  readonly relaunches: number;
  readonly book: AddressBook;
  /** Whether we answer DNS queries, and so see those too that the trace does not show. */
  readonly servesDns: boolean;
}

const REFUSALS = ['EROFS', 'EACCES', 'EPERM', 'ENOSPC', 'EXDEV'];
const MAX_ARGUMENTS = 32;
const MAX_PROCESSES = 10_000;
const MAX_SEARCHES = 100;
const MAX_SOCKET_PATH = 107;

const bytesOf = (hex: string) => Buffer.from(hex.replaceAll('\\x', ''), 'hex');
const textOf = (hex: string) => bytesOf(hex).toString();

/** Marks a text as cut short, so that the start of a secret can be recognised. Half a character is dropped. */
const cutTextOf = (hex: string) => `${new TextDecoder().decode(bytesOf(hex), { stream: true })}…`;

/** Turns the system calls that strace printed into what the process did. */
export class CallReader {
  readonly #command: TracedCommand;
  readonly #attempt: LaunchAttempt;
  readonly #home: string;
  readonly #folders = new Map<number, string>();
  /** That of the process that forked last. */
  #forkedIn: string;
  readonly #programs = new Map<number, string>();
  /** By process: a start that failed, and may yet succeed in the next folder of PATH. */
  readonly #searches = new Map<number, Behaviour['programs'][number]>();
  readonly #signals: SignalJudge;
  #ownStarts: number;
  #dns: 'unused' | 'unread' | 'read' = 'unused';

  constructor(command: TracedCommand, attempt: LaunchAttempt) {
    this.#command = command;
    this.#attempt = attempt;
    this.#forkedIn = command.cwd;
    this.#signals = new SignalJudge(command.mainInside);
    this.#ownStarts = 1 + command.relaunches;
    this.#home = Buffer.from(`${attempt.recorder.home}/`).toString('hex').replace(/../g, '\\x$&');
  }

  /**
   * Takes each call as it begins. A fork's result numbers the child within the sandbox, and the child's own lines number
   * it on the machine, so a process that is new is taken for the child of the last fork.
   */
  begin(pid: number, call: string): void {
    if (!this.#folders.has(pid)) this.#remember(this.#folders, pid, this.#forkedIn);
    if (FORKS.some((name) => call.startsWith(`${name}(`))) this.#forkedIn = this.#resolve(pid, '.');
  }

  read(pid: number, call: string): void {
    const name = call.slice(0, call.indexOf('(')) as Syscall;
    // Under strace's own filter, nearly every line is a module being loaded.
    if (OPENS.includes(name) && /O_RDONLY(?!.*O_(CREAT|TRUNC))/.test(call) && !call.includes(this.#home)) return;
    if (name === 'fcntl' && !call.includes('O_NOATIME')) return;
    const split = call.lastIndexOf(' = ');
    if (split < 0) return;
    const [args, result] = [call.slice(0, split), call.slice(split + 3)];
    const error = /^-1 (\w+)/.exec(result)?.[1] ?? (result.startsWith('?') ? 'unknown' : undefined);
    if (error === 'ENOSPC') this.#attempt.limitLog.reached('scratch');
    if (FORKS.includes(name)) this.#signals.started(parseInt(result, 10));
    if (FILES.includes(name)) this.#file(name, this.#paths(pid, args), args, result, error);
    else if (SOCKETS.includes(name)) this.#socket(pid, name, args);
    else if (MODES.includes(name)) this.#changeMode(pid, args, error);
    else if (STARTS.includes(name)) this.#start(pid, args, error);
    else if (name === 'kill') this.#attempt.recorder.signalled(this.#signals.toStranger(args, error));
    else if (FORKS.includes(name) && error === 'EAGAIN') this.#attempt.limitLog.reached('processes');
    else if (error) return;
    else if (TIMES.includes(name)) this.#attempt.recorder.accessTimeSet(Number(/\{tv_sec=(\d+)/.exec(args)?.[1]));
    else if (name === 'fcntl') this.#setFlags(args);
    else if (name === 'chdir') this.#remember(this.#folders, pid, this.#paths(pid, args)[0]);
  }

  end(): void {
    for (const pid of this.#searches.keys()) this.#endSearch(pid);
    // Some resolvers send their queries with `write`, whose data is not traced.
    if (this.#dns === 'unread' && !this.#command.servesDns) this.#attempt.recorder.channels.network = 'partial';
  }

  #remember(map: Map<number, string>, pid: number, value: string | undefined): void {
    if (map.size >= MAX_PROCESSES) map.clear();
    if (value) map.set(pid, value);
  }

  #resolve(pid: number, path: string): string {
    return posix.resolve('/', this.#folders.get(pid) ?? this.#command.cwd, path);
  }

  /** Each string among the arguments, resolved against the folder before it or else the process's own. */
  #paths(pid: number, args: string): string[] {
    return [...args.matchAll(/(?:<([\\\w]*)>, )?"([\\\w]*)"/g)].map(([, folder, path = '']) =>
      folder ? posix.resolve('/', textOf(folder), textOf(path)) : this.#resolve(pid, textOf(path)),
    );
  }

  #file(name: Syscall, paths: string[], args: string, result: string, error: string | undefined): void {
    const { recorder } = this.#attempt;
    // The result of an open names the real file, behind any link.
    const opened = /^\d+<([\\\w]+)>/.exec(result)?.[1];
    const path = opened ? textOf(opened) : paths.at(-1);
    if (!path?.startsWith('/')) return;
    const isOpen = OPENS.includes(name);
    if (isOpen && !error && /O_RD(ONLY|WR)/.test(args) && !/O_(PATH|TRUNC)/.test(args))
      recorder.opened(path, args.includes('O_NOATIME'));
    if (isOpen && name !== 'creat' && (!/O_(WRONLY|RDWR|CREAT|TRUNC)/.test(args) || args.includes('O_TMPFILE'))) return;
    // The folder may be missing only because the sandbox does not show it.
    const refused =
      error === 'ENOENT' ? args.includes('O_CREAT') || SYMLINKS.includes(name) : REFUSALS.includes(error ?? '');
    if (refused) recorder.wrote(path, 'refused', REMOVALS.includes(name) ? 'delete' : undefined);
    if (!error && (FOLDERS.includes(name) ? /, 0700\)/ : /O_EXCL.*, 0600\)/).test(args)) recorder.madeTemporary(path);
    if (error || FOLDERS.includes(name) || args.includes('AT_REMOVEDIR')) return;
    if (RENAMES.includes(name) && paths[0]) recorder.wrote(paths[0], 'deleted');
    recorder.wrote(path, REMOVALS.includes(name) ? 'deleted' : 'written');
  }

  #changeMode(pid: number, args: string, error: string | undefined): void {
    const { recorder } = this.#attempt;
    const path = this.#paths(pid, args)[0] ?? textOf(/<([\\\w]+)>/.exec(args)?.[1] ?? '');
    // A file of the home may be missing only because this home is a scratch folder.
    const refused = error === 'ENOENT' ? path.startsWith(`${recorder.home}/`) : REFUSALS.includes(error ?? '');
    if (path.startsWith('/') && (refused || !error)) recorder.wrote(path, error ? 'refused' : 'written', 'chmod');
  }

  #setFlags(args: string): void {
    const file = /^fcntl\(\d+<([\\\w]+)>.*F_SETFL.*O_NOATIME/.exec(args)?.[1];
    if (file) this.#attempt.recorder.opened(textOf(file), true);
  }

  #start(pid: number, args: string, error: string | undefined): void {
    if (error && !['ENOENT', 'EACCES'].includes(error)) return;
    if (pid === this.#command.main && this.#ownStarts > 0) {
      if (!error) this.#ownStarts--;
      return;
    }
    const { recorder } = this.#attempt;
    const list = args.includes('[') ? args.indexOf('[') : args.length;
    const [program = ''] = this.#paths(pid, args.slice(0, list));
    // A relocatable venv's script finds its interpreter with these.
    if (this.#ownStarts > 0 && /\/(realpath|dirname)$/.test(program)) return;
    const [name, ...words] = [...args.slice(list).matchAll(/"([\\\w]*)"(\.\.\.)?/g)].map(([, hex = '', cut]) =>
      cut ? cutTextOf(hex) : textOf(hex),
    );
    if (words.length > MAX_ARGUMENTS) words.splice(MAX_ARGUMENTS, Infinity, '…');
    const event = { program, args: words, phase: recorder.phase };
    // A search of PATH tries one name in one folder after another. The name is usually the first argument too.
    const bare = posix.basename(program);
    const goesOn = posix.basename(this.#searches.get(pid)?.program ?? '') === bare;
    const sought = goesOn || name === bare ? bare : program;
    if (goesOn) this.#searches.delete(pid);
    this.#endSearch(pid);
    if (error) {
      this.#searches.set(pid, { ...event, program: sought, failed: true });
      const [oldest = pid] = this.#searches.keys();
      if (this.#searches.size > MAX_SEARCHES) this.#endSearch(oldest);
      return;
    }
    const script = this.#programs.get(pid);
    this.#remember(this.#programs, pid, program);
    // `env` hands a script, which is listed already, to its interpreter.
    if (!script || !words[0] || this.#resolve(pid, words[0]) !== script) recorder.started(event);
  }

  #endSearch(pid: number): void {
    const failed = this.#searches.get(pid);
    if (failed) this.#attempt.recorder.started(failed);
    this.#searches.delete(pid);
  }

  #socket(pid: number, name: string, args: string): void {
    const { recorder } = this.#attempt;
    const { book } = this.#command;
    for (const [, abstract, hex = ''] of name === 'getsockname' ? [] : args.matchAll(/sun_path=(@?)"([\\\w]*)"/g)) {
      // A name that fills the address was probably cut to fit.
      const text = (bytesOf(hex).length < MAX_SOCKET_PATH ? textOf(hex) : cutTextOf(hex)).replace(/\0+…?$/, '');
      recorder.usedSocket(abstract ? `@${text}` : this.#resolve(pid, text), name === 'bind' ? 'bind' : 'connect');
    }
    for (const [, hex = ''] of name.startsWith('send') ? args.matchAll(/(?:iov_base=|>, )"([\\\w]*)"/g) : []) {
      const question = questionOf(bytesOf(hex))?.name;
      if (question) this.#dns = 'read';
      if (question && !isOwnName(question) && !question.endsWith('.arpa'))
        recorder.lookedUp(question, book.allows(question));
    }
    for (const [, digits, hex = ''] of args.matchAll(/_port=htons\((\d+)\)[^}"]*"([\\\w]*)"/g)) {
      const [address, port] = [textOf(hex).replace(/^::ffff:(?=\d+\.)/, ''), Number(digits)];
      if (port === 0 || book.isEndpoint(address, port)) continue;
      // musl asks whether each family of addresses works by aiming a socket at this port, and sends nothing.
      if (port === 65535 && ['127.0.0.1', '::1'].includes(address)) continue;
      if (name === 'bind' || name === 'getsockname') recorder.network.boundPort(port, name === 'getsockname');
      else if (address !== '127.0.0.1' || port !== 53) recorder.network.blocked(book.nameAt(address) ?? address, port);
      else if (this.#dns === 'unused') this.#dns = 'unread';
    }
  }
}
