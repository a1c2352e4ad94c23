import { closeSync, existsSync, openSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { PlugproofError } from '@plugproof/api';
import { reasonOf } from '@plugproof/api/internal';

/** How many file descriptors must be free to read files, and to run a few confined servers at once. */
const NEEDED = { files: 12, servers: 128 };

const TOO_MANY_FILES = ['EMFILE', 'ENFILE'];
/** The machine lacks something, where other system errors are about a path that the user gave. */
const SHORTAGES = ['ENOMEM', 'EAGAIN', 'ENOSPC', 'EDQUOT'];

/**
 * Stops before any work when descriptors are short. Later on, a file that cannot be opened would look absent or
 * damaged, and a server would seem to crash.
 */
export function requireDescriptors(work: keyof typeof NEEDED): void {
  const opened: number[] = [];
  try {
    while (opened.length < NEEDED[work]) opened.push(openSync(process.execPath, 'r'));
  } catch (error) {
    if (TOO_MANY_FILES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    for (const fd of opened) closeSync(fd);
  }
}

/** An error of the operating system that nothing has explained yet. It is the machine's trouble, not a bug in plugproof. */
export function asSystemError(error: unknown): PlugproofError | undefined {
  const { syscall, code = '', path }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  if (syscall === undefined) return undefined;
  if (TOO_MANY_FILES.includes(code))
    return new PlugproofError('limit', reasonOf(error), { hint: 'Raise the limit, as with ulimit -n 1024.' });
  if (syscall === 'uv_cwd') {
    const reason = code === 'ENOENT' ? 'has been deleted' : `cannot be read: ${reasonOf(error)}`;
    return new PlugproofError('unreadable', `the working folder ${reason}`, {
      hint: 'Change to a folder that exists.',
    });
  }
  const message = `${path ?? syscall}: ${reasonOf(error)}`;
  return new PlugproofError(SHORTAGES.includes(code) ? 'unavailable' : 'unreadable', message);
}

/** The words that start this very plugproof, from any folder and with any PATH. */
export function ownProgram(): string[] {
  const isOurs = (path: string) => existsSync(path) && realpathSync(path) === realpathSync(process.execPath);
  // A link such as /opt/homebrew/bin/node outlasts an update, and the file that it leads to does not.
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, basename(process.execPath)));
  const lasts = (path: string) => isAbsolute(path) && !/node_modules|multishells|[/\\]tmp[/\\]/.test(path);
  return [onPath.filter(lasts).find(isOurs) ?? process.execPath, process.argv[1] ?? 'plugproof'];
}
