import { readdirSync, readFileSync } from 'node:fs';
import { orUndefined } from '../errors.ts';

/** Undefined when the file is gone, as entries of /proc are at any moment. */
export const readProc = (path: string): string | undefined => orUndefined(() => readFileSync(path, 'utf8'));

export const numberedEntries = (folder: string): number[] =>
  (orUndefined(() => readdirSync(folder)) ?? []).filter((name) => /^\d+$/.test(name)).map(Number);

/** One field of a `status` file. */
export function field(status: string | undefined, name: string): string {
  const start = status?.indexOf(`\n${name}:`) ?? -1;
  return status && start >= 0 ? status.slice(start + name.length + 2, status.indexOf('\n', start + 1)).trim() : '';
}

export const statusOf = (pid: number | 'self') => readProc(`/proc/${pid}/status`);

/** NaN when there is none. */
export const hardProcessLimit = (pid: number | 'self'): number =>
  Number(/^Max processes +\S+ +(\d+)/m.exec(readProc(`/proc/${pid}/limits`) ?? '')?.[1]);

/** A process that we started, but not as our own child. */
export interface TrackedProcess {
  readonly pid: number;
  isAlive(): boolean;
  signal(name: NodeJS.Signals): void;
}

/** Once a process has ended, its number may go to another. Its start time tells the two apart. */
export function track(pid: number): TrackedProcess {
  const startTime = () => {
    const [state = 'X', ...rest] =
      readProc(`/proc/${pid}/stat`)
        ?.replace(/^.*\) /s, '')
        .split(' ') ?? [];
    return /[ZX]/.test(state) ? undefined : rest[18];
  };
  const started = startTime();
  const isAlive = () => started !== undefined && startTime() === started;
  return { pid, isAlive, signal: (name) => isAlive() && sendSignal(pid, name) };
}

export function childrenOf(pid: number): number[] {
  const listed = readProc(`/proc/${pid}/task/${pid}/children`);
  if (listed !== undefined) return listed.split(' ').filter(Boolean).map(Number);
  return numberedEntries('/proc').filter((other) => field(statusOf(other), 'PPid') === String(pid));
}

/** A negative pid means a process group. */
export function sendSignal(pid: number | undefined, signal: NodeJS.Signals): void {
  if (pid) orUndefined(() => process.kill(pid, signal));
}

export interface MountEntry {
  readonly root: string;
  readonly target: string;
  readonly options: readonly string[];
  readonly type: string;
  readonly source: string;
  readonly superOptions: string;
}

export function parseMounts(mountinfo: string): MountEntry[] {
  const decode = (text: string) => text.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8)));
  return mountinfo.split('\n').flatMap((line) => {
    const [before = '', after] = line.split(' - ');
    if (after === undefined) return [];
    const [, , , root = '', target = '', options = ''] = before.split(' ');
    const [type = '', source = '', superOptions = ''] = after.split(' ');
    return { root: decode(root), target: decode(target), options: options.split(','), type, source, superOptions };
  });
}

const O_CLOEXEC = 0o2000000;

/** Files that our own parent left open in us, and that a child would inherit. */
export const inheritedFds = (): number[] =>
  numberedEntries('/proc/self/fd').filter((fd) => {
    const flags = fd > 2 && field(readProc(`/proc/self/fdinfo/${fd}`), 'flags');
    return flags && (parseInt(flags, 8) & O_CLOEXEC) === 0;
  });
