import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { shellWord } from '@plugproof/core/internal';
import type { LockEntry, LockedServer } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { realPath } from '../paths.ts';

/** Where a lock lies, and what the paths in it mean on this machine. */
export class LockPlace {
  /** With its links followed. */
  readonly path: string;
  readonly #folder: string;
  readonly #home: string;

  /** `file` is as the user knows it. */
  constructor(
    readonly file: string,
    { cwd, env }: Pick<Context, 'cwd' | 'env'>,
  ) {
    this.path = realPath(resolve(cwd, file));
    this.#folder = dirname(this.path);
    this.#home = env.HOME || homedir();
  }

  /** The lock's spelling of an absolute path. */
  spell(path: string): string {
    const [inProject, inHome] = [below(this.#folder, path), below(this.#home, path)];
    // A folder that holds the user's home is no project that others would check out.
    if (inProject !== undefined && below(this.#folder, this.#home) === undefined) return `./${inProject}`;
    return inHome === undefined ? path : `~/${inHome}`;
  }

  /** The lock's spelling of each of these, by its path. */
  spellings(paths: readonly { readonly path: string }[] = []): Map<string, string> {
    return new Map(paths.map(({ path }) => [path, this.spell(path)]));
  }

  /** A command line that is about this lock in any folder. */
  command(words: string): string {
    return `plugproof ${words} --lock ${shellWord(this.path)}`;
  }

  locate(spelt: string): string {
    return resolve(spelt.startsWith('~/') ? join(this.#home, spelt.slice(2)) : resolve(this.#folder, spelt));
  }

  entry(name: string, server: LockedServer): LockEntry {
    const locate = (path: string) => this.locate(path);
    return { name, server, locate, realMounts: server.mounts.map(({ path }) => realPath(locate(path))) };
  }
}

/** Links are not followed, since a mount is shown at the path that was typed. */
const below = (folder: string, path: string): string | undefined =>
  join(path, sep).startsWith(join(folder, sep)) ? relative(folder, path).replaceAll(sep, '/') : undefined;
