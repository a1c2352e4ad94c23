import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { killGroup, startChild } from '../children.ts';
import type { Cleanup } from '../cleanup.ts';
import { SYSTEM_PATH } from '../defaults.ts';
import { messageOf, orUndefined } from '../errors.ts';
import { quote } from '../shell.ts';

export const TEMP_PREFIX = 'plugproof-sandbox-';

/** Collects commands until its input ends, which happens when we die, and then runs them last to first. */
const JANITOR = `_nl='\n'; while IFS= read -r order; do set -- "$order; $1"; done; eval "$1"`;

function unlock(folder: string): void {
  if (!lstatSync(folder).isDirectory()) return;
  orUndefined(() => chmodSync(folder, 0o700));
  for (const name of readdirSync(folder)) unlock(join(folder, name));
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // The confined process may have taken away its own permissions.
    orUndefined(() => unlock(folder));
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A private folder for one launch, and a janitor process that cleans up should we be killed. */
export class TempFolder {
  readonly path: string;
  readonly #janitor;
  #commands = 0;

  constructor(parent: string, cleanup: Cleanup, env: NodeJS.ProcessEnv = { PATH: SYSTEM_PATH }) {
    // Named before it is made, so that there is no moment at which the janitor does not know of it.
    this.path = join(parent, `${TEMP_PREFIX}${process.pid}-${Math.random().toString(36).slice(2)}`);
    const folder = quote(this.path);
    // Twice, because a builder that is still on its way out may make a mount point, and so the folder, again.
    const removal = `PATH=${SYSTEM_PATH}; rm -rf ${folder}; sleep 1; chmod -R u+rwx ${folder}; rm -rf ${folder}`;
    if (process.platform !== 'win32') {
      const argv = ['/bin/sh', '-c', JANITOR, 'sh', removal];
      const janitor = startChild(argv, { env, cwd: '/', stdio: ['pipe', 'ignore', 'ignore'] }, cleanup);
      cleanup.add(() => killGroup(janitor));
      this.#janitor = janitor;
    }
    mkdirSync(this.path, 0o700);
    cleanup.add(() => this.#remove());
  }

  /** Has the janitor run a command should we be killed. One that names a process is withdrawn when that has ended. */
  ifKilled(command: string, ended?: Promise<unknown>): void {
    const send = (line: string) => this.#janitor?.stdin?.write(`${line.replaceAll('\n', `'"$_nl"'`)}\n`);
    const withdrawn = `_withdrawn${this.#commands++}`;
    send(`[ "$${withdrawn}" ] || { ${command}; }`);
    ended?.then(() => send(`${withdrawn}=1`));
  }

  /** Makes a folder that another user can read, whatever our umask. */
  folder(name: string): string {
    const path = join(this.path, name);
    if (path === this.path || lstatSync(path, { throwIfNoEntry: false })) return path;
    this.folder(dirname(name));
    mkdirSync(path);
    chmodSync(path, 0o755);
    return path;
  }

  file(name: string, text = ''): string {
    this.folder(dirname(name));
    const path = join(this.path, name);
    writeFileSync(path, text);
    chmodSync(path, 0o644);
    return path;
  }

  #remove(): void {
    try {
      removeFolder(this.path);
    } catch (error) {
      throw new Error(`the folder ${this.path} (${messageOf(error)})`);
    }
  }
}
