import { posix } from 'node:path';
import type { LaunchAttempt } from '../backends/backend.ts';
import { type AddressBook, isOwnName } from '../egress/address-book.ts';
import type { Syscall } from '../linux/syscalls.ts';
import { questionOf } from './dns.ts';

/** The command under the tracer. */
export interface TracedCommand {
  readonly main: number;
  readonly cwd: string;
  /** How many programs pass the command on before it really starts, as `#!/usr/bin/env` does. */
  readonly relaunches: number;
  readonly book: AddressBook;
}

const calls = (...names: Syscall[]) => names;

const OPENS = calls('open', 'openat', 'openat2', 'creat');
const REMOVALS = calls('unlink', 'unlinkat');
const RENAMES = calls('rename', 'renameat', 'renameat2');
const CREATIONS = calls('link', 'linkat', 'symlink', 'symlinkat', 'truncate', 'mknod', 'mknodat');
const FOLDERS = calls('mkdir', 'mkdirat');
const STARTS = calls('execve', 'execveat');
const FORKS = calls('clone', 'clone3', 'fork', 'vfork');
const SOCKETS = calls('connect', 'bind', 'getsockname', 'sendto', 'sendmsg', 'sendmmsg');
const TIMES = calls('utime', 'utimes', 'futimesat', 'utimensat');
const FILES = [...OPENS, ...REMOVALS, ...RENAMES, ...CREATIONS, ...FOLDERS];
/** strace stops a new thread at every call until it has made a traced one. This is the first that each makes. */
const FIRST_CALL = 'set_robust_list';
export const TRACED_CALLS = calls(
  FIRST_CALL,
  ...FILES,
  ...STARTS,
  ...FORKS,
  ...SOCKETS,
  ...TIMES,
  'chdir',
  'io_uring_setup',
);

const REFUSALS = ['EROFS', 'EACCES', 'EPERM', 'ENOSPC', 'EXDEV'];
const MAX_ARGUMENTS = 32;
const MAX_PROCESSES = 10_000;

const bytesOf = (hex: string) => Buffer.from(hex.replaceAll('\\x', ''), 'hex');
const textOf = (hex: string) => bytesOf(hex).toString();

/** Turns the system calls that strace printed into what the process did. */
export class CallReader {
  readonly #subject: TracedCommand;
  readonly #attempt: LaunchAttempt;
  readonly #home: string;
  readonly #folders = new Map<number, string>();
  readonly #programs = new Map<number, string>();
  #ownStarts: number;
  #dns: 'unused' | 'unread' | 'read' = 'unused';

  constructor(subject: TracedCommand, attempt: LaunchAttempt) {
    this.#subject = subject;
    this.#attempt = attempt;
    this.#ownStarts = 1 + subject.relaunches;
    this.#home = Buffer.from(`${attempt.recorder.home}/`).toString('hex').replace(/../g, '\\x$&');
  }

  read(pid: number, call: string): void {
    const name = call.slice(0, call.indexOf('(')) as Syscall;
    // Under strace's own filter, nearly every line is a module being loaded.
    if (OPENS.includes(name) && /O_RDONLY(?!.*O_(CREAT|TRUNC))/.test(call) && !call.includes(this.#home)) return;
    if (FILES.includes(name) || TIMES.includes(name) || name === 'bind') this.#attempt.recorder.touched();
    if (name === 'fcntl' && !call.includes('O_NOATIME')) return;
    const split = call.lastIndexOf(' = ');
    if (split < 0) return;
    const [args, result] = [call.slice(0, split), call.slice(split + 3)];
    const error = /^-1 (\w+)/.exec(result)?.[1] ?? (result.startsWith('?') ? 'unknown' : undefined);
    if (FILES.includes(name)) this.#file(name, this.#paths(pid, args), args, result, error);
    else if (SOCKETS.includes(name)) this.#socket(name, args);
    else if (FORKS.includes(name) && error === 'EAGAIN') this.#attempt.limitLog.reached('processes');
    else if (error) return;
    else if (STARTS.includes(name)) this.#start(pid, args);
    else if (TIMES.includes(name)) this.#attempt.recorder.accessTimeSet(Number(/\{tv_sec=(\d+)/.exec(args)?.[1]));
    else if (name === 'fcntl') this.#setFlags(args);
    else if (name === 'chdir') this.#remember(this.#folders, pid, this.#paths(pid, args)[0]);
    else if (FORKS.includes(name)) this.#remember(this.#folders, Number(result), this.#folders.get(pid));
  }

  /** Some resolvers send their queries with `write`, which is too frequent to trace. */
  end(): void {
    if (this.#dns === 'unread') this.#attempt.recorder.channels.network = 'partial';
  }

  #remember(map: Map<number, string>, pid: number, value: string | undefined): void {
    if (map.size >= MAX_PROCESSES) map.clear();
    if (value) map.set(pid, value);
  }

  /** Each string among the arguments, resolved against the folder before it or else the process's own. */
  #paths(pid: number, args: string): string[] {
    return [...args.matchAll(/(?:<([\\\w]*)>, )?"([\\\w]*)"/g)].map(([, folder, path = '']) =>
      posix.resolve('/', folder ? textOf(folder) : (this.#folders.get(pid) ?? this.#subject.cwd), textOf(path)),
    );
  }

  #file(name: Syscall, paths: string[], args: string, result: string, error: string | undefined): void {
    const { recorder, limitLog } = this.#attempt;
    // The result of an open names the real file, behind any link.
    const opened = /^\d+<([\\\w]+)>/.exec(result)?.[1];
    const path = opened ? textOf(opened) : paths.at(-1);
    if (!path?.startsWith('/')) return;
    const isOpen = OPENS.includes(name);
    if (isOpen && !error && /O_RD(ONLY|WR)/.test(args) && !/O_(PATH|TRUNC)/.test(args))
      recorder.opened(path, args.includes('O_NOATIME'));
    if (isOpen && name !== 'creat' && (!/O_(WRONLY|RDWR|CREAT|TRUNC)/.test(args) || args.includes('O_TMPFILE'))) return;
    if (error === 'ENOSPC') limitLog.reached('scratch');
    // The folder may be missing only because the sandbox does not show it.
    const refused = error === 'ENOENT' ? args.includes('O_CREAT') : REFUSALS.includes(error ?? '');
    if (refused) recorder.wrote(path, 'refused');
    if (error || FOLDERS.includes(name) || args.includes('AT_REMOVEDIR')) return;
    if (RENAMES.includes(name) && paths[0]) recorder.wrote(paths[0], 'deleted');
    recorder.wrote(path, REMOVALS.includes(name) ? 'deleted' : 'written');
  }

  #setFlags(args: string): void {
    const file = /^fcntl\(\d+<([\\\w]+)>.*F_SETFL.*O_NOATIME/.exec(args)?.[1];
    if (file) this.#attempt.recorder.opened(textOf(file), true);
  }

  #start(pid: number, args: string): void {
    if (pid === this.#subject.main && this.#ownStarts-- > 0) return;
    const [program = ''] = this.#paths(pid, args.slice(0, args.indexOf('[')));
    const words = [...args.slice(args.indexOf('[')).matchAll(/"([\\\w]*)"/g)].map(([, hex = '']) => textOf(hex));
    const script = this.#programs.get(pid);
    this.#remember(this.#programs, pid, program);
    // `env` hands a script, which is listed already, to its interpreter.
    if (script && words[1] && posix.resolve(this.#folders.get(pid) ?? this.#subject.cwd, words[1]) === script) return;
    this.#attempt.recorder.started(program, words.slice(1, 1 + MAX_ARGUMENTS));
  }

  #socket(name: string, args: string): void {
    const { recorder } = this.#attempt;
    const { book } = this.#subject;
    for (const [, hex = ''] of name.startsWith('send') ? args.matchAll(/(?:iov_base=|>, )"([\\\w]*)"/g) : []) {
      const question = questionOf(bytesOf(hex));
      if (question) this.#dns = 'read';
      if (question && !isOwnName(question) && !question.endsWith('.arpa'))
        recorder.lookedUp(question, book.allows(question));
    }
    for (const [, digits, hex = ''] of args.matchAll(/_port=htons\((\d+)\)[^}"]*"([\\\w]*)"/g)) {
      const [address, port] = [textOf(hex).replace(/^::ffff:(?=\d+\.)/, ''), Number(digits)];
      if (port === 0 || book.isEndpoint(address, port)) continue;
      if (name === 'bind' || name === 'getsockname') recorder.network.listensOn(port);
      else if (address !== '127.0.0.1' || port !== 53) recorder.network.blocked(book.nameAt(address) ?? address, port);
      else if (this.#dns === 'unused') this.#dns = 'unread';
    }
  }
}
