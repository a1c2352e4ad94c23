import { readdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { systemCode } from './errors.ts';

/** A write takes moments, so a file of this age has no live writer, on whichever machine it was made. */
const ABANDONED_MS = 3_600_000;

const prefixOf = (path: string): string => `.${basename(path).slice(0, 60)}.plugproof-`;
const machine = (): string => hostname().replace(/\W/g, '').slice(-40);

/** A new name beside `path`, for its next content or for a backup. It says which process the file belongs to. */
export const temporaryName = (path: string, kind: 'tmp' | 'old'): string =>
  join(dirname(path), `${prefixOf(path)}${machine()}-${process.pid}-${Math.random().toString(36).slice(2)}.${kind}`);

/** Removes the temporary files that killed runs left beside `path`. */
export function removeLeftovers(path: string): void {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    const real = size === undefined ? path : realpathSync(path);
    const prefix = prefixOf(real);
    for (const name of readdirSync(dirname(real)).filter((each) => each.startsWith(prefix))) {
      const [, owner, pid, kind] = /^(\w*)-(\d+)-\w*\.(tmp|old)$/.exec(name.slice(prefix.length)) ?? [];
      if (!kind) continue;
      const file = join(dirname(real), name);
      const ended = owner === machine() && !isRunning(Number(pid));
      if (!ended && Date.now() - statSync(file).mtimeMs < ABANDONED_MS) continue;
      // The backup of a file that is missing or empty is the only copy.
      if (kind === 'old' && !size) keepBackup(file);
      else rmSync(file, { force: true });
    }
  } catch {
    // A leftover that stays does no harm, so it must not fail the command.
  }
}

/** Renames a backup so that no later run takes it for a leftover, and returns the name that it then has. */
export function keepBackup(path: string): string {
  try {
    renameSync(path, `${path}.kept`);
    return `${path}.kept`;
  } catch {
    return path;
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) !== 'ESRCH';
  }
}
