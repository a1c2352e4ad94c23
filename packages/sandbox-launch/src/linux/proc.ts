import { closeSync, constants, openSync, readdirSync, readSync } from 'node:fs';
import { orUndefined } from '../errors.ts';

const MAX_TEXT = 16 * 1024 * 1024;

/** Undefined when the file is gone, as entries of /proc are at any moment. A FIFO or a device cannot hang it. */
export function readText(path: string): string | undefined {
  const fd = orUndefined(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const text = orUndefined(() => {
    const chunks: Buffer[] = [];
    for (let total = 0; total < MAX_TEXT; ) {
      const chunk = Buffer.allocUnsafe(4000);
      const length = readSync(fd, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return Buffer.concat(chunks).toString();
  });
  closeSync(fd);
  return text;
}

export const numberedEntries = (folder: string): number[] =>
  (orUndefined(() => readdirSync(folder)) ?? []).filter((name) => /^\d+$/.test(name)).map(Number);

/** One field of a `status` file. */
export function field(status: string | undefined, name: string): string {
  const start = status?.indexOf(`\n${name}:`) ?? -1;
  return status && start >= 0 ? status.slice(start + name.length + 2, status.indexOf('\n', start + 1)).trim() : '';
}

export const statusOf = (pid: number | 'self') => readText(`/proc/${pid}/status`);

export const isAlive = (pid: number): boolean => /^[^ZX]/.test(field(statusOf(pid), 'State'));

export function childrenOf(pid: number): number[] {
  const listed = readText(`/proc/${pid}/task/${pid}/children`);
  if (listed !== undefined) return listed.split(' ').filter(Boolean).map(Number);
  return numberedEntries('/proc').filter((other) => field(statusOf(other), 'PPid') === String(pid));
}

/** A negative pid means a process group. */
export function sendSignal(pid: number | undefined, signal: NodeJS.Signals): void {
  if (pid) orUndefined(() => process.kill(pid, signal));
}

export interface Mount {
  readonly root: string;
  readonly target: string;
  readonly options: readonly string[];
  readonly type: string;
  readonly source: string;
  readonly superOptions: string;
}

export function parseMounts(mountinfo: string): Mount[] {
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
    const flags = fd > 2 && field(readText(`/proc/self/fdinfo/${fd}`), 'flags');
    return flags && (parseInt(flags, 8) & O_CLOEXEC) === 0;
  });
